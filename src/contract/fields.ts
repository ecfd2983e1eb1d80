import { z } from "zod";
import { limits } from "./limits";
import { storableText } from "./text";
import { DAY_END_MS, formatTime } from "./time";

/** A string that is stored as given, so it must be one that Postgres can hold. */
export const plainText = z
  .string()
  .refine((text) => storableText(text) === text, "Must not hold a NUL character or half a surrogate pair.");

export const name = plainText.min(1).max(limits.nameChars);

/** A name that people read and type, where spaces around it could not be seen. */
export const trimmedName = plainText.trim().min(1).max(limits.nameChars);

export const id = z.guid("Must be a UUID.");

export const datasetName = name.describe("The dataset's name, usually your own id for an end user.");

export const scope = name
  .regex(/^[^/]+(\/[^/]+)*$/, "Must be a path such as support/run-7, with no empty part.")
  .describe("A path such as support/run-7. What is learnt in a scope is recalled there and below.");

export const visibleIn = scope
  .optional()
  .describe("Only what is recalled in this scope. Without one, every scope is listed.");

function inKnownYears(iso: string): boolean {
  return iso >= "1000" && iso < "9999";
}

const YEARS = "Must fall in the years 1000 to 9998.";

export const time = z.iso
  .datetime({ offset: true, error: "Must be an ISO time with Z or an offset, such as 2026-05-04T21:45:00-07:00." })
  .or(z.iso.datetime({ offset: true, precision: -1 }))
  .refine(inKnownYears, YEARS);

const DATE_OR_TIME = "Must be a date such as 2026-05-04, or an ISO time with Z or an offset.";

export const timeOrDate = z.union([time, z.iso.date(DATE_OR_TIME).refine(inKnownYears, YEARS)], DATE_OR_TIME);

/** A date takes in its day, as it does in `validAt`. What Soda records is dated in UTC. */
export const asOf = timeOrDate.overwrite((given) =>
  // Zod runs this on a value that it has refused, too.
  z.regexes.date.test(given) ? formatTime(Date.parse(given) + DAY_END_MS) : given,
);

export const fraction = z.number().min(0).max(1);

export const datasetRef = z.object({ dataset: datasetName });
