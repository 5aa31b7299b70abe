// Calls to the server. Paths are relative, so the page also works below a proxy's prefix.

export async function call(path, body, signal) {
  const options = body ? { method: "POST", body: JSON.stringify(body), signal } : { signal };
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server did not answer. Is numseek still running?");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ? detail[0].toUpperCase() + detail.slice(1) : `The server answered ${response.status}.`);
  throw Object.assign(error, { permanent: response.status < 500 });
}
