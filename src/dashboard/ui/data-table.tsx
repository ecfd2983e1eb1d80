import { keepPreviousData } from "@tanstack/react-query";
import { getCoreRowModel, type OnChangeFn, type RowSelectionState, useReactTable } from "@tanstack/react-table";
import type { MouseEvent, ReactNode } from "react";
import { cn } from "./cn";
import { Checkbox } from "./inputs";
import { Pager, type PagerProps } from "./pager";
import { type DataOf, Loaded, type Query } from "./states";

/** Query options that leave a page in place while the next one loads. */
export const STEADY = { placeholderData: keepPreviousData };

/** Marks the link or button that a click anywhere in its row stands for. */
export const ROW_ACTION = {
  "data-row-action": true,
  className: "wrap-anywhere align-top text-left font-medium hover:underline",
};

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Numbers and buttons are set to the right. */
  isRight?: boolean;
  /** Left out on a narrow screen. */
  isExtra?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  idOf(row: Row): string;
  selection?: { rows: RowSelectionState; onChange: OnChangeFn<RowSelectionState> };
}

function clickRowAction({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  const isPlainCell =
    target instanceof Element && currentTarget.contains(target) && !target.closest("a, button, label");
  if (isPlainCell && getSelection()?.isCollapsed !== false) {
    currentTarget.querySelector<HTMLElement>("[data-row-action]")?.click();
  }
}

function cellClasses<Row>({ isRight, isExtra }: Column<Row>): string {
  return cn(
    "px-3 py-2 text-left first:pl-4 last:pr-4",
    isRight && "whitespace-nowrap text-right tabular-nums",
    isExtra && "max-lg:hidden",
  );
}

function SelectBox(props: { label: string; checked: boolean; onChange(event: unknown): void }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is inside.
    <label className="block py-2.5 pr-1 pl-4">
      <Checkbox aria-label={props.label} checked={props.checked} onChange={props.onChange} />
    </label>
  );
}

export function Table<Row>({ label, columns, rows, idOf, selection }: TableProps<Row>): ReactNode {
  const table = useReactTable({
    data: rows,
    columns: columns.map(({ header }) => ({ id: header })),
    getRowId: idOf,
    getCoreRowModel: getCoreRowModel(),
    manualPagination: true,
    state: { rowSelection: selection?.rows ?? {} },
    onRowSelectionChange: selection?.onChange,
  });
  return (
    <div className="relative overflow-x-auto">
      <table aria-label={label} className="w-full">
        <thead className="whitespace-nowrap bg-sidebar text-muted-foreground text-xs">
          <tr>
            {selection && (
              <th className="w-9">
                <SelectBox
                  label="Select all"
                  checked={table.getIsAllRowsSelected()}
                  onChange={table.getToggleAllRowsSelectedHandler()}
                />
              </th>
            )}
            {columns.map((column) => (
              <th key={column.header} className={cn(cellClasses(column), "font-medium")}>
                <span className={column.header === "Actions" ? "sr-only" : undefined}>{column.header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr
              key={row.id}
              onClick={clickRowAction}
              className="border-t has-data-row-action:cursor-pointer has-checked:bg-muted has-data-row-action:hover:bg-sidebar"
            >
              {selection && (
                <td>
                  <SelectBox
                    label="Select row"
                    checked={row.getIsSelected()}
                    onChange={row.getToggleSelectedHandler()}
                  />
                </td>
              )}
              {columns.map((column) => (
                <td key={column.header} className={cellClasses(column)}>
                  {column.cell(row.original)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface DataTableProps<Asked extends Query, Row> extends Omit<TableProps<Row>, "rows"> {
  query: Asked;
  /** One page of the server's. */
  page(data: DataOf<Asked>): { rows: Row[] } & Partial<PagerProps>;
  empty: ReactNode;
}

/** Every list of the dashboard: a table with its loading, empty and error states, paged by the server. */
export function DataTable<Asked extends Query, Row>({
  query,
  page,
  empty,
  ...table
}: DataTableProps<Asked, Row>): ReactNode {
  function show(data: DataOf<Asked>): ReactNode {
    const { rows, next, name, summary } = page(data);
    return (
      <>
        {rows.length === 0 ? empty : <Table {...table} rows={rows} />}
        <Pager name={name} next={next} summary={rows.length > 0 && summary} />
      </>
    );
  }
  return (
    <div className="min-w-0 overflow-hidden rounded-lg border bg-card">
      <Loaded query={query}>{show}</Loaded>
    </div>
  );
}
