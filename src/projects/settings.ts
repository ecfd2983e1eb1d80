import { eq } from "drizzle-orm";
import type { ProjectSettings, SettingsPatch } from "@/contract/admin";
import { defaultSettings, resolveSettings, type Settings, type SettingsOverrides } from "@/contract/settings/settings";
import type { Database, Queryable } from "@/db/database";
import { projects } from "@/db/schema/projects";
import { storedSettings } from "./projects";

const GROUPS = Object.keys(defaultSettings) as (keyof Settings)[];

function present(overrides: SettingsOverrides): ProjectSettings {
  return { settings: resolveSettings(defaultSettings, overrides), overrides };
}

function applyPatch(stored: SettingsOverrides, { reset = [], ...changes }: SettingsPatch): SettingsOverrides {
  const groups = GROUPS.flatMap((group) => {
    const kept = Object.entries(stored[group] ?? {}).filter(
      ([key]) => !reset.includes(group) && !reset.includes(`${group}.${key}`),
    );
    const changed = Object.entries(changes[group] ?? {}).filter(([, value]) => value !== undefined);
    const values = [...kept, ...changed];
    return values.length > 0 ? [[group, Object.fromEntries(values)]] : [];
  });
  return Object.fromEntries(groups);
}

export async function getSettings(db: Queryable, projectId: string): Promise<ProjectSettings> {
  return present(await storedSettings(db, projectId));
}

/** Changes the settings that the patch names and no others, even beside another patch. `check` may refuse the result. */
export function updateSettings(
  db: Database,
  patch: SettingsPatch,
  check: (settings: Settings) => void,
): Promise<ProjectSettings> {
  return db.transaction(async (tx) => {
    const updated = present(applyPatch(await storedSettings(tx, patch.projectId, true), patch));
    check(updated.settings);
    await tx.update(projects).set({ settings: updated.overrides }).where(eq(projects.id, patch.projectId));
    return updated;
  });
}
