"""Says why reports give a question no answer: they lack its subject, its period or its measure."""

from dataclasses import replace

from numseek.engine.backends.filters import all_of
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.linking.scorer import Scorer
from numseek.engine.conditions.linking.sought import LACKS_NAME, words_sought
from numseek.engine.matching.reports import IS_REPORT, deciding_reports
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.subjects import owned_by
from numseek.engine.matching.topic import Topic
from numseek.engine.search.results import Lack, Results
from numseek.indexer.reading.dates.keys import periods_asked


def with_reason(results: Results, scorer: Scorer, topic: Topic, scope: Scope, catalog: Catalog) -> Results:
    """The results, with `declined` and a note if there are reports to ask and no hit has an answer."""
    asked, answering = scope.counts(all_of(owned_by(topic.subjects), IS_REPORT), deciding_reports(topic, scorer))
    if answering or not asked or any(hit.answer for hit in results):
        return results
    lack, why = _lack(results.plan.query, scorer, topic, scope, catalog)
    plan = replace(results.plan, notes=(*results.plan.notes, f"No answer: {why}."))
    return replace(results, plan=plan, declined=lack)


def _lack(query: str, scorer: Scorer, topic: Topic, scope: Scope, catalog: Catalog) -> tuple[Lack, str]:
    ask = scorer.ask
    assert ask.sought
    names = [word.written for word in words_sought(ask.sought.phrase) if word.lack == LACKS_NAME]
    reports = f"the reports of {' or '.join(dict.fromkeys(one.name for one in topic.subjects))}"
    reports = reports if topic.subjects else "the reports"
    if periods := periods_asked(query):
        whenever = catalog.reporting(ask._replace(sought=ask.sought._replace(period="", is_end=False)))
        if whenever and scope.count(deciding_reports(topic, whenever)):
            return "period", f'{reports} give that figure, but not "{query[periods[0].start : periods[0].end]}"'
    if names and not topic.subjects:
        return "subject", f'no report here is about "{" ".join(dict.fromkeys(names))}"'
    words = dict.fromkeys(word.written for word in words_sought(ask.sought.phrase))
    return "measure", f'no figure in {reports} is surely "{" ".join(words)}"'
