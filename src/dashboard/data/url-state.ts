import { parseAsString, useQueryState, useQueryStates } from "nuqs";

/** Filters that live in the address. Changing one goes back to the first page of each list in `cursors`. */
export function useFilters<Filters extends Record<string, string>>(
  defaults: Filters,
  cursors: readonly string[] = ["cursor"],
): [Filters, (changes: Partial<Filters>) => void] {
  const firstPages = Object.fromEntries(cursors.map((name) => [name, ""]));
  const parsers = Object.entries({ ...defaults, ...firstPages }).map(([name, value]) => [
    name,
    parseAsString.withDefault(value),
  ]);
  const [values, setValues] = useQueryStates(Object.fromEntries(parsers));
  const filters = Object.fromEntries(Object.keys(defaults).map((name) => [name, values[name]]));
  return [filters as Filters, (changes) => void setValues({ ...changes, ...firstPages })];
}

/** A value in the address that the browser's Back button undoes, such as the open panel or the page. */
export function usePlace(name: string): [string | undefined, (value: string | null) => void] {
  const [value, setValue] = useQueryState(name, { history: "push" });
  return [value || undefined, (next) => void setValue(next)];
}

/** The dataset that the address names. */
export function useDataset(): string {
  return usePlace("dataset")[0] ?? "";
}
