import type { ProjectSettings, SettingsPatch } from "@/contract/admin";
import type { Settings } from "@/contract/settings/settings";
import { projectContext, type Services } from "@/memory/core/context";
import { stopSkippingThreads } from "@/memory/episodes/due-threads";
import { resumeCappedEpisodes } from "@/memory/episodes/requeue-episodes";
import { applyMinConfidence } from "@/memory/facts/timeline/recompute-timeline";
import { checkCompaction } from "@/memory/working/check-compaction";
import { updateSettings } from "@/projects/settings";
import { markUnmasked, maskProjectSecrets } from "./secrets/mask-stored-secrets";

function touches(patch: SettingsPatch, group: keyof Settings): boolean {
  return patch[group] !== undefined || (patch.reset ?? []).some((name) => name.startsWith(group));
}

/** Call it before `storeSettings`, outside its transaction. If the process then stops, the next start does the masking. */
export async function prepareSettings({ db }: Services, patch: SettingsPatch): Promise<void> {
  if (touches(patch, "privacy") && patch.privacy?.maskSecrets !== false) await markUnmasked(db, patch.projectId);
}

export function storeSettings({ db, models }: Services, patch: SettingsPatch): Promise<ProjectSettings> {
  return updateSettings(db, patch, ({ compaction }) => {
    if (touches(patch, "compaction")) checkCompaction(models, compaction);
  });
}

/** Brings what is stored into line with settings that have just changed. */
export async function applySettings(services: Services, patch: SettingsPatch): Promise<void> {
  const ctx = await projectContext(services, patch.projectId);
  if (touches(patch, "episodic")) await stopSkippingThreads(services.db, patch.projectId);
  if (touches(patch, "quotas")) await resumeCappedEpisodes(ctx);
  if (touches(patch, "privacy") && ctx.access.settings.privacy.maskSecrets)
    await maskProjectSecrets(ctx, patch.projectId);
  await applyMinConfidence(ctx);
}
