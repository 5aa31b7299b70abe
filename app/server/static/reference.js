// The API's reference, drawn from its OpenAPI document, with a form to try each route.

import { call } from "./api.js";
import { byId, fill, h } from "./dom.js";

const json = (value) => JSON.stringify(value, null, 2);

function resolved(schema, api) {
  return schema?.$ref ? api.components.schemas[schema.$ref.split("/").at(-1)] : schema;
}

function row(name, schema, required, control) {
  const choices = schema.enum && ` One of ${schema.enum.join(", ")}.`;
  const help = h("small", {}, schema.description, choices);
  return h(control ? "label.row" : "div.row", {}, h("code", {}, name, required && h("span.required", {}, " required")), h("span", {}, control, help));
}

function parameterRow({ name, schema, required, description }) {
  const input = h("input", { name, required, value: schema.examples?.[0], placeholder: schema.default?.toString() });
  const another = ({ currentTarget }) => {
    const added = h("input", { name, "aria-label": `Another of ${name}` });
    currentTarget.before(added);
    added.focus();
  };
  const add = schema.type === "array" && h("button.quiet", { type: "button", onclick: another }, "Add another");
  return row(name, { description, ...schema }, required, [input, add]);
}

function route(path, method, operation, api) {
  const parameters = operation.parameters ?? [];
  const body = resolved(operation.requestBody?.content["application/json"].schema, api);
  const example = body && json(body.examples?.[0] ?? {});
  const editor = body && h("textarea", { "aria-label": "Body", rows: example.split("\n").length, spellcheck: "false" }, example);
  const token = operation.security && h("input", { type: "password", autocomplete: "off", required: true });
  const output = h("div", { role: "status" });

  const send = async (event) => {
    event.preventDefault();
    const values = new FormData(event.target);
    const inQuery = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
    const search = new URLSearchParams([...values].filter(([name, value]) => value && inQuery.includes(name))).toString();
    const url = path.slice(1).replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values.get(name))) + (search && `?${search}`);
    try {
      const headers = token ? { Authorization: `Bearer ${token.value}` } : {};
      const response = await fetch(url, { method: method.toUpperCase(), headers, body: editor?.value });
      fill(output, h("p", {}, h("b", {}, `${response.status} `), h("code", {}, `/${url}`)), h("pre", {}, json(await response.json())));
    } catch (error) {
      fill(output, h("p.notice.failed", {}, error.message));
    }
  };
  return h(
    "details",
    { id: operation.operationId },
    h("summary", {}, h(`b.method.${method}`, {}, method.toUpperCase()), h("code", {}, path), h("span", {}, operation.description)),
    h(
      "form",
      { onsubmit: send },
      parameters.map(parameterRow),
      Object.entries(body?.properties ?? {}).map(([name, schema]) => row(name, schema, body.required?.includes(name))),
      token && row("token", { description: "Sent as Authorization: Bearer TOKEN." }, true, token),
      editor,
      h("button.button.primary", {}, "Send"),
      output,
    ),
  );
}

try {
  const api = await call("openapi.json");
  const routes = Object.entries(api.paths).map(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => route(path, method, operation, api)),
  );
  fill(byId("routes"), routes).querySelector("details").open = true;
} catch (error) {
  fill(byId("routes"), h("p.notice.failed", {}, error.message));
}
