import { z } from "zod";
import { wasDeleted } from "./erasure";
import { datasetName, id, name, time, trimmedName } from "./fields";
import { limits } from "./limits";
import { projectLimit, role } from "./roles";
import { defaultSettings, settings, settingsOverrides } from "./settings/settings";

const password = z.string().min(1).max(1024);
export const newPassword = password.min(8, "Must have at least 8 characters.");

export const credentials = z.object({
  username: name,
  password,
  device: name.optional().describe("From an earlier sign-in. With it, others' wrong passwords do not lock you out."),
});
export type Credentials = z.output<typeof credentials>;

export const operator = z.object({
  id,
  username: z.string(),
  role,
  projects: projectLimit,
  email: z.string().nullable().describe("The address by which single sign-on knows them."),
  hasPassword: z.boolean(),
  domain: z.string().nullable().describe("The allowed domain that let them in. Removing it removes them."),
});
export type Operator = z.output<typeof operator>;

export const signedIn = z.object({
  token: z.string().describe("Send it as `Authorization: Bearer …`."),
  user: operator,
  device: z.string().describe("Keep it for later sign-ins. It is valid until the password changes."),
  expiresAt: z.string(),
});
export type SignedIn = z.output<typeof signedIn>;

export const passwordChange = z.object({ currentPassword: password, newPassword });

// Checked before it is lowered, since the Kelvin sign becomes a plain k.
export const emailAddress = z
  .string()
  .trim()
  .max(254)
  .regex(z.regexes.html5Email, "Must be an email address.")
  .toLowerCase();

export const newOperator = z.object({
  username: trimmedName.optional().describe("By default, their email address."),
  password: newPassword.optional().describe("Without one, they have only single sign-on."),
  email: emailAddress.optional().describe("Lets them in by single sign-on, if the provider has verified this address."),
  role: role.optional().describe("By default, viewer. With only a username and a password, owner."),
  projects: projectLimit.optional(),
});
export type NewOperator = z.output<typeof newOperator>;

export const operatorRef = z.object({ operatorId: id });

export const operatorPatch = operatorRef.extend({
  role: role.optional(),
  projects: projectLimit.optional(),
  email: emailAddress.nullable().optional(),
});
export type OperatorPatch = z.output<typeof operatorPatch>;

export const domainRef = z.object({
  domain: z.string().trim().regex(z.regexes.domain, "Must be a domain, such as example.com.").toLowerCase(),
});

export const allowedDomain = domainRef.extend({
  role: role.exclude(["owner"]).default("viewer").describe("What its people get as they first sign in."),
  projects: projectLimit.default(null),
});
export type AllowedDomain = z.output<typeof allowedDomain>;

export const projectRef = z.object({ projectId: id });

export const project = z.object({ id, name: z.string() });
export type Project = z.output<typeof project>;

export const deletedProject = project.extend({
  deleted: wasDeleted,
  counts: z.object({ datasets: z.int(), apiKeys: z.int() }).describe("What went with it, or would go."),
});
export type DeletedProject = z.output<typeof deletedProject>;

export const newApiKey = z.strictObject({
  projectId: id,
  name: trimmedName.default("API key").describe("What the key is for."),
  readOnly: z.boolean().default(false).describe("Whether the key may only read."),
  dataset: datasetName.nullable().default(null).describe("The one dataset that the key opens, or null for all."),
  shared: z
    .array(datasetName)
    .max(100)
    .default([])
    .describe(
      "With `dataset`, other datasets that the key may name in a recall's `shared`. It writes to none of them.",
    ),
  expiresAt: time
    .nullable()
    .default(null)
    .describe("When the key stops working, which must be in the future, or null for never."),
});

export const apiKey = z.object({
  id,
  name: z.string(),
  prefix: z.string().describe("The key's first characters."),
  readOnly: z.boolean(),
  dataset: z.string().nullable(),
  shared: z.array(z.string()),
  createdAt: z.string(),
  expiresAt: z.string().nullable(),
  revokedAt: z.string().nullable(),
});
export type ApiKey = z.output<typeof apiKey>;

const settingNames = Object.entries(defaultSettings).flatMap(([group, values]) => [
  group,
  ...Object.keys(values).map((key) => `${group}.${key}`),
]);

export const settingsPatch = settingsOverrides.extend({
  projectId: id,
  // Null cannot mean "reset", since it is a value of some settings.
  reset: z
    .array(z.enum(settingNames, "Must name a setting, such as semantic.factsInContext, or a group of them."))
    .max(limits.batchItems)
    .optional()
    .describe("Settings, or whole groups, that go back to their defaults before the changes are made."),
});
export type SettingsPatch = z.output<typeof settingsPatch>;

export const projectSettings = z.object({
  settings: settings.describe("Every setting, with defaults filled in."),
  overrides: settingsOverrides.describe("What the project changes."),
});
export type ProjectSettings = z.output<typeof projectSettings>;
