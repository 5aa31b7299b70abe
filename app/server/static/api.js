// Calls to the server. Paths are relative, so the page also works below a proxy's prefix.

const PATIENCE = 6000; // ms

/** `onSlow` is called if the answer is long in coming. The call goes on, since a first search may load a model. */
export async function call(path, body, { signal, onSlow } = {}) {
  const timer = onSlow && setTimeout(onSlow, PATIENCE);
  let response, text;
  try {
    response = await fetch(path, body ? { method: "POST", body: JSON.stringify(body), signal } : { signal });
    text = await response.text();
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server did not answer. Is numseek still running?");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return JSON.parse(text);
  const { detail } = response.headers.get("content-type") === "application/json" ? JSON.parse(text) : {};
  const error = new Error(detail ? detail[0].toUpperCase() + detail.slice(1) : `The server answered ${response.status}.`);
  throw Object.assign(error, { permanent: response.status < 500 });
}
