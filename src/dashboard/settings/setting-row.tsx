import { RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { useFormContext, useWatch } from "react-hook-form";
import { Button } from "../ui/button";
import { type FieldParts, useField } from "../ui/form";
import { Checkbox, Input, Textarea } from "../ui/inputs";
import { fromTyped, isNumeric, isSame, limitsOf, type SettingField, toTyped } from "./setting-fields";

const LONG_TEXT_CHARS = 1000;

function Control({ field, control }: { field: SettingField; control: FieldParts["control"] }): ReactNode {
  const { type, items, maxLength = 0 } = field.schema;
  if (type === "boolean") return <Checkbox {...control} />;
  if (maxLength > LONG_TEXT_CHARS) return <Textarea {...control} />;
  if (type !== "array") {
    return (
      <Input
        {...control}
        inputMode={isNumeric(field) ? "decimal" : undefined}
        placeholder={field.isNullable ? "null" : ""}
      />
    );
  }
  return (items as { enum: string[] }).enum.map((choice) => (
    <label key={choice} htmlFor={`${control.id}-${choice}`} className="mr-3 flex items-center gap-2">
      <Checkbox {...control} id={`${control.id}-${choice}`} value={choice} /> {choice}
    </label>
  ));
}

export function SettingRow({ field }: { field: SettingField }): ReactNode {
  const { control, noteId, error } = useField(field.path);
  const { setValue } = useFormContext();
  const isDefault = isSame(fromTyped(field, useWatch({ name: field.path })), field.defaultValue);
  const reset = (): void =>
    setValue(field.path, toTyped(field.defaultValue), { shouldDirty: true, shouldValidate: true });
  return (
    <li className="grid gap-x-8 gap-y-2 px-4 py-3 lg:grid-cols-[1fr_20rem]">
      <div className="min-w-0">
        <label htmlFor={control.id} className="wrap-anywhere font-medium font-mono text-xs">
          {field.name}
        </label>
        <p className="text-muted-foreground">{field.description}</p>
      </div>
      <div className="flex flex-col gap-1">
        <div className="flex min-h-7 items-center gap-1.5">
          <Control field={field} control={control} />
          <Button
            variant="ghost"
            size="small"
            aria-label={`Reset ${field.name}`}
            className={isDefault ? "invisible ml-auto" : "ml-auto"}
            onClick={reset}
          >
            <RotateCcw /> Reset
          </Button>
        </div>
        <div id={noteId}>
          {error}
          <p className="text-muted-foreground text-xs">{limitsOf(field)}</p>
        </div>
      </div>
    </li>
  );
}
