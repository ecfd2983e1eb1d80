import { html } from "./html";

export const styles = html`<style>
  :root { color-scheme: light dark; --quiet: light-dark(#565d68, #a4abb6); --line: light-dark(#e1e4e9, #30353d);
    --accent: light-dark(#0b5cad, #82b8f5); background: Canvas; color: CanvasText; }
  body { margin: 0; display: grid; grid-template-columns: 16rem minmax(0, 1fr); font: 15px/1.5 system-ui, sans-serif; }
  nav { position: sticky; top: 0; box-sizing: border-box; height: 100vh; overflow-y: auto; padding: 1rem 1.5rem;
    border-right: 1px solid var(--line); }
  nav a { display: block; padding: 2px 0; text-decoration: none; }
  nav strong { display: block; margin-top: 1rem; }
  main { max-width: 54rem; padding: 1rem 2rem 4rem; }
  a { color: var(--accent); }
  code { font: 0.92em ui-monospace, monospace; overflow-wrap: anywhere; }
  h2 { margin-top: 3rem; }
  h4 { margin: 1rem 0 0.25rem; }
  section { padding: 0.5rem 0 1.5rem; border-top: 1px solid var(--line); }
  summary { cursor: pointer; color: var(--quiet); }
  .route { display: block; padding: 0.5rem 0.75rem; border: 1px solid var(--line); border-radius: 6px; }
  .fields { margin: 0; padding-left: 1rem; list-style: none; border-left: 2px solid var(--line); }
  .fields li { padding: 0.25rem 0; }
  .fields li > code { font-weight: 600; }
  .fields p { margin: 0; }
  .type, .note { color: var(--quiet); }
  .note { font-size: 0.87em; font-style: italic; }
  @media (max-width: 50rem) {
    body { display: block; }
    nav { position: static; height: 14rem; border-bottom: 1px solid var(--line); }
    main { padding: 1rem; }
  }
</style>`;
