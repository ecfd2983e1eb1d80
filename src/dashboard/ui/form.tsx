import { type ComponentProps, type ReactNode, useId } from "react";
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
import { messageOf, refusalOf } from "../data/trpc";
import { Notice } from "./badge";
import { Button } from "./button";
import { cn } from "./cn";
import { Checkbox, type Choices, Input, Select, Textarea } from "./inputs";

export interface FormProps<Values extends FieldValues> {
  values: Values;
  onSubmit(values: Values, form: UseFormReturn<Values>): Promise<unknown>;
  className?: string;
  children: ReactNode;
}

/** Puts each of the API's issues beside the field whose name ends its path, and any other error below the form. */
function showRefusal<Values extends FieldValues>(form: UseFormReturn<Values>, error: unknown): void {
  const placed = (refusalOf(error)?.issues ?? []).flatMap(({ path, message }) => {
    const names = path.map((_, start) =>
      path
        .slice(start)
        .filter((part) => typeof part === "string")
        .join("."),
    );
    const name = names.find((candidate) => get(form.getValues(), candidate) !== undefined);
    return name ? [{ name: name as Path<Values>, message }] : [];
  });
  for (const { name, message } of placed.reverse()) form.setError(name, { message }, { shouldFocus: true });
  if (placed.length === 0) form.setError("root", { message: messageOf(error) });
}

/** The API does the checking, so that no rule is written twice. */
export function Form<Values extends FieldValues>({
  values,
  onSubmit,
  className,
  children,
}: FormProps<Values>): ReactNode {
  const form = useForm<Values>({ defaultValues: values as DefaultValues<Values> });
  const submit = form.handleSubmit((typed) => onSubmit(typed, form).catch((error) => showRefusal(form, error)));
  return (
    <FormProvider {...form}>
      <form onSubmit={submit} className={cn("flex flex-col gap-4", className)}>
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

export interface FieldParts {
  /** For the control. */
  control: ReturnType<UseFormReturn["register"]> & { id: string; "aria-invalid": boolean; "aria-describedby": string };
  /** Goes on whatever holds the hint and the error. */
  noteId: string;
  error: ReactNode;
}

export function useField(name: string): FieldParts {
  const id = useId();
  const { register } = useFormContext();
  const message = (get(useFormState().errors, name) as FieldError | undefined)?.message;
  const noteId = `${id}-note`;
  return {
    control: { ...register(name), id, "aria-invalid": Boolean(message), "aria-describedby": noteId },
    noteId,
    error: message && (
      <p role="alert" className="text-danger text-xs">
        {message}
      </p>
    ),
  };
}

interface FieldProps
  extends Pick<ComponentProps<"input">, "type" | "required" | "placeholder" | "autoComplete" | "step" | "multiple"> {
  name: string;
  label: string;
  hint?: ReactNode;
  choices?: Choices;
  /** Makes it a box for several lines. */
  rows?: number;
}

export function Field({ name, label, hint, choices, rows, ...input }: FieldProps): ReactNode {
  const { control, noteId, error } = useField(name);
  const isCheckbox = input.type === "checkbox";
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex items-center gap-2">
        {isCheckbox && <Checkbox {...control} />}
        <label htmlFor={control.id} className="font-medium">
          {label}
        </label>
      </div>
      {choices && <Select choices={choices} {...control} />}
      {rows && <Textarea rows={rows} required={input.required} className="font-mono text-xs leading-5" {...control} />}
      {!choices && !rows && !isCheckbox && <Input {...input} {...control} />}
      <div id={noteId} className={cn("empty:hidden", isCheckbox && "pl-6")}>
        {error || (hint && <p className="text-muted-foreground text-xs">{hint}</p>)}
      </div>
    </div>
  );
}
