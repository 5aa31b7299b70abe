"""Makes each quantity a fact: what it measures, whose it is, when it holds, and the words around it."""
