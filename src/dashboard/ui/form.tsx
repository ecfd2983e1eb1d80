import { type ComponentProps, type FormEvent, type ReactNode, useEffect, useId } from "react";
import {
  type DefaultValues,
  type FieldError,
  type FieldValues,
  FormProvider,
  get,
  type Path,
  type UseFormReturn,
  useForm,
  useFormContext,
  useFormState,
} from "react-hook-form";
import { plainWords } from "../data/plain-words";
import { issuesByField, messageOf, refusalOf } from "../data/trpc";
import { unsaved } from "../data/unsaved";
import { Notice } from "./badge";
import { Button } from "./button";
import { cn } from "./cn";
import { numberIn } from "./format";
import { Checkbox, type Choices, Input, Select, Textarea } from "./inputs";

export interface FormProps<Values extends FieldValues> {
  values: Values;
  /** An edit sends only `changed`, so that it cannot undo a colleague's change to another field. */
  onSubmit(values: Values, changed: Partial<Values>, form: UseFormReturn<Values>): Promise<unknown>;
  /** Nothing typed in it is worth asking about before it closes. */
  isDisposable?: boolean;
  className?: string;
  children: ReactNode;
}

/** An error that belongs beside one field. Throw it from `onSubmit`. */
export class FieldRefusal extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** Puts each of the API's issues beside the field whose name ends its path, and any other error below the form. */
function showRefusal<Values extends FieldValues>(form: UseFormReturn<Values>, element: Element, error: unknown): void {
  const controls = [...element.querySelectorAll<HTMLInputElement>("[name]")];
  const labelOf = (name: string): string | undefined =>
    controls.find((control) => `.${control.name}`.endsWith(`.${name}`))?.labels?.[0]?.textContent;
  const issues =
    error instanceof FieldRefusal ? [{ path: [error.field], message: error.message }] : refusalOf(error)?.issues;
  const placed = issuesByField(
    issues,
    controls.map(({ name }) => name),
  );
  // Backwards, so that the first ends up with the focus.
  for (const [name, message] of [...placed].reverse()) {
    form.setError(name as Path<Values>, { message: plainWords(message, labelOf) }, { shouldFocus: true });
  }
  if (placed.size === 0) form.setError("root", { message: plainWords(messageOf(error), labelOf) });
}

function changedIn<Values extends FieldValues>(typed: Values, before: FieldValues = {}): Partial<Values> {
  const changed = Object.entries(typed).filter(([name, value]) => {
    const trimmed = typeof before[name] === "string" ? before[name].trim() : before[name];
    return value !== before[name] && JSON.stringify(value) !== JSON.stringify(trimmed);
  });
  return Object.fromEntries(changed) as Partial<Values>;
}

/** A field checks only that its text can be read. The API checks the rest, so that no rule is written twice. */
export function Form<Values extends FieldValues>({
  values,
  onSubmit,
  isDisposable,
  className,
  children,
}: FormProps<Values>): ReactNode {
  const form = useForm<Values>({ defaultValues: values as DefaultValues<Values> });
  const { isDirty, isSubmitting, defaultValues } = form.formState;
  function submit(event: FormEvent<HTMLFormElement>): void {
    // React passes an event up through a portal, to a form that the dialog is not in.
    event.stopPropagation();
    event.preventDefault();
    if (isSubmitting) return;
    const element = event.currentTarget;
    void form.handleSubmit(async (typed) => {
      try {
        await onSubmit(typed, changedIn(typed, defaultValues), form);
      } catch (error) {
        showRefusal(form, element, error);
      }
    })(event);
  }
  return (
    <FormProvider {...form}>
      <form
        noValidate
        onSubmit={submit}
        data-submitting={isSubmitting || undefined}
        {...unsaved(isDirty && !isDisposable)}
        className={cn("flex flex-col gap-4", className)}
      >
        {children}
      </form>
    </FormProvider>
  );
}

export function FormError(): ReactNode {
  const message = useFormState().errors.root?.message;
  return message && <Notice tone="danger">{message}</Notice>;
}

export function Submit(props: ComponentProps<typeof Button>): ReactNode {
  return <Button type="submit" variant="primary" isBusy={useFormState().isSubmitting} {...props} />;
}

/** A request that has left cannot be taken back, so this waits for its answer. */
export function Cancel({ onClick }: { onClick(): void }): ReactNode {
  return (
    <Button disabled={useFormState().isSubmitting} onClick={onClick}>
      Cancel
    </Button>
  );
}

interface FieldParts {
  /** For the control. */
  control: ReturnType<UseFormReturn["register"]> & { id: string; "aria-invalid": boolean; "aria-describedby": string };
  /** Goes on whatever holds the hint and the error. */
  noteId: string;
  error: ReactNode;
}

type Reading = Pick<ComponentProps<"input">, "type" | "required">;

/** A line of text loses the spaces around it, and a number its separators. Both stay strings. */
function tidy(typed: unknown, type: Reading["type"]): unknown {
  if (typeof typed !== "string") return typed;
  if (type === "number" && Number.isFinite(numberIn(typed))) return String(numberIn(typed));
  return type === "text" || type === "url" || type === "email" || type === "number" ? typed.trim() : typed;
}

function problemWith(value: unknown, control: HTMLInputElement | null, { type, required }: Reading): string | true {
  const isDate = type === "date" || type === "datetime-local";
  const { badInput, rangeOverflow, rangeUnderflow } = control?.validity ?? {};
  if (isDate && badInput) return `Finish the date${type === "date" ? "" : " and the time"}, or clear it.`;
  if (isDate && (rangeOverflow || rangeUnderflow)) return "Use a year of four digits, from 1000 to 9998.";
  if (type === "file") return !required || Boolean(control?.files?.length) || "Choose a file.";
  if (value === "") return !required || "Fill this in.";
  return type !== "number" || Number.isFinite(numberIn(String(value))) || "Type a number, such as 2000 or 0.5.";
}

/** For a control of your own. `type` says how its text is read, and with none it is left as typed. */
export function useField(name: string, reading: Reading = {}): FieldParts {
  const id = useId();
  const { register } = useFormContext();
  const message = (get(useFormState().errors, name) as FieldError | undefined)?.message;
  useEffect(() => {
    if (message) document.getElementById(id)?.closest("details")?.setAttribute("open", "");
  }, [id, message]);
  const registered = register(name, {
    setValueAs: (typed) => tidy(typed, reading.type),
    validate: (value) => problemWith(value, document.getElementById(id) as HTMLInputElement | null, reading),
  });
  const noteId = `${id}-note`;
  return {
    control: { ...registered, id, "aria-invalid": Boolean(message), "aria-describedby": noteId },
    noteId,
    error: message && (
      <p role="alert" className="wrap-anywhere whitespace-pre-line text-danger text-xs">
        {message}
      </p>
    ),
  };
}

interface FieldProps
  extends Pick<ComponentProps<"input">, "type" | "required" | "placeholder" | "autoComplete" | "multiple"> {
  name: string;
  label: string;
  hint?: ReactNode;
  choices?: Choices;
  /** Makes it a box for several lines. */
  rows?: number;
}

export function Field({ name, label, hint, choices, rows, ...input }: FieldProps): ReactNode {
  const type = choices || rows ? undefined : (input.type ?? "text");
  const { control, noteId, error } = useField(name, { type, required: input.required });
  // What was typed during a save would be lost when the form closes.
  const readOnly = useFormState().isSubmitting;
  const isCheckbox = type === "checkbox";
  // A browser's own number box drops what it cannot read, without a word.
  const asText = type === "number" && ({ type: "text", inputMode: "decimal" } as const);
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex items-center gap-2">
        {isCheckbox && <Checkbox {...control} />}
        <label htmlFor={control.id} className="font-medium">
          {label}
        </label>
      </div>
      {choices && <Select choices={choices} {...control} />}
      {rows && (
        <Textarea
          rows={rows}
          required={input.required}
          readOnly={readOnly}
          className="font-mono text-xs leading-5"
          {...control}
        />
      )}
      {!choices && !rows && !isCheckbox && <Input {...input} {...asText} readOnly={readOnly} {...control} />}
      <div id={noteId} className={cn("empty:hidden", isCheckbox && "pl-6")}>
        {error || (hint && <p className="text-muted-foreground text-xs">{hint}</p>)}
      </div>
    </div>
  );
}
