import { withBasePath } from "@/contract/base-path";
import { type ErrorCode, errorStatus } from "@/contract/errors";
import { groupBy } from "@/contract/group-by";
import type { OpenApiDocument } from "../document";
import type { Operation } from "../operation";
import { field, fieldsOf } from "./fields";
import { type Html, html, prose } from "./html";
import { styles } from "./styles";

interface Route extends Operation {
  method: string;
  path: string;
}

function routeSection(route: Route): Html {
  const { operationId, method, path, summary, description, parameters, requestBody, responses } = route;
  const inAddress = parameters.map(({ name, schema, required }) => field(name, schema, required));
  const bodies = Object.values(requestBody?.content ?? {});
  const answers = Object.entries(responses).flatMap(([status, response]) =>
    Object.values(response.content ?? {}).map(
      ({ schema }) => html`<h4>${status}: ${response.description}</h4>${fieldsOf(schema)}`,
    ),
  );
  return html`<section id="${operationId}"><h3>${operationId}</h3>
    <code class="route"><b>${method.toUpperCase()}</b> ${path}</code>
    <p>${prose(summary)} ${description}</p>
    ${inAddress.length > 0 && html`<h4>Path and query</h4><ul class="fields">${inAddress}</ul>`}
    ${bodies.map(({ schema }) => html`<h4>Body</h4>${fieldsOf(schema)}`)}
    ${answers}</section>`;
}

function link(name: string): Html {
  return html`<a href="#${name}">${name}</a>`;
}

/** The whole reference as one page, with no script, which asks for nothing else. */
export function referencePage({ info, paths, components }: OpenApiDocument): string {
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })),
  );
  const groups = [...groupBy(routes, (route) => route.tags[0])];
  const shapes = Object.entries(components.schemas);
  const refusals = Object.entries(components.responses).map(
    ([code, { description }]) =>
      html`<li><code>${`${errorStatus[code as ErrorCode]} ${code}`}</code> ${description}</li>`,
  );
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <title>${info.title} API reference</title>${styles}</head><body>
    <nav aria-label="Operations and shapes">
      ${groups.map(([tag, group]) => html`<strong>${tag}</strong>${group.map((route) => link(route.operationId))}`)}
      <strong>Shapes</strong>${shapes.map(([name]) => link(name))}</nav>
    <main><h1>${info.title} API reference</h1><p>${prose(info.description)}</p>
      <p>This page is drawn from <a href="${withBasePath("/openapi.json")}">openapi.json</a>. Any route may answer with an ${link("Error")}:</p>
      <ul class="fields">${refusals}</ul>
      ${groups.map(([tag, group]) => html`<h2>${tag}</h2>${group.map(routeSection)}`)}
      <h2>Shapes</h2>
      ${shapes.map(([name, schema]) => html`<section id="${name}"><h3>${name}</h3>${fieldsOf(schema)}</section>`)}
    </main></body></html>`.markup;
}
