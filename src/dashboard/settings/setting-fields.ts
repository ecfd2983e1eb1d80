import { z } from "zod";
import { type Settings, settings } from "@/contract/settings/settings";

type Schema = z.core.JSONSchema.JSONSchema;

export type Group = keyof Settings;
/** A setting as its control holds it. */
export type Typed = string | boolean | string[];

export interface SettingField {
  /** Such as `semantic.factsInContext`. */
  path: string;
  name: string;
  description: string;
  defaultValue: unknown;
  isNullable: boolean;
  /** Its schema, less null. */
  schema: Schema;
}

/** A group's settings, read from the API's own schema, so that a new one needs no work here. */
export function fieldsOf(group: Group): SettingField[] {
  const properties = z.toJSONSchema(settings.shape[group], { io: "input" }).properties as Record<string, Schema>;
  return Object.entries(properties).map(([name, property]) => {
    const options = property.anyOf ?? [property];
    return {
      path: `${group}.${name}`,
      name,
      description: property.description ?? "",
      defaultValue: property.default,
      isNullable: options.some(({ type }) => type === "null"),
      schema: options.find(({ type }) => type !== "null") ?? property,
    };
  });
}

export function isNumeric({ schema }: SettingField): boolean {
  return schema.type === "integer" || schema.type === "number";
}

export function toTyped(value: unknown): Typed {
  return typeof value === "boolean" || Array.isArray(value) ? value : String(value ?? "");
}

/** What is no number is sent as it was typed, and the API says what is wrong with it. */
export function fromTyped(field: SettingField, typed: Typed): unknown {
  if (typeof typed !== "string") return typed;
  if (typed.trim() === "") return field.isNullable ? null : "";
  return isNumeric(field) && Number.isFinite(Number(typed)) ? Number(typed) : typed;
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Such as "Default 8 · 1 to 100". */
export function limitsOf({ schema, defaultValue, isNullable }: SettingField): string {
  const { minimum, exclusiveMinimum, maximum, maxLength } = schema;
  const lowest = minimum?.toLocaleString("en") ?? `above ${exclusiveMinimum}, up`;
  const shown = typeof defaultValue === "number" ? defaultValue.toLocaleString("en") : String(defaultValue) || "empty";
  const parts = [
    `Default ${shown}`,
    maximum !== undefined && `${lowest} to ${maximum.toLocaleString("en")}`,
    maxLength !== undefined && `up to ${maxLength.toLocaleString("en")} characters`,
    isNullable && "empty for null",
  ];
  return parts.filter(Boolean).join(" · ");
}
