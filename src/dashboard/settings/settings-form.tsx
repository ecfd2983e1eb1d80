import { type FormEvent, type ReactNode, useState } from "react";
import type { RetentionPreview } from "@/contract/retention";
import type { Settings } from "@/contract/settings/settings";
import { useCan } from "../data/permissions";
import { issuesByField, messageOf, refusalOf, trpc } from "../data/trpc";
import { unsaved } from "../data/unsaved";
import { Notice } from "../ui/badge";
import { Button } from "../ui/button";
import { Card, Muted, Section } from "../ui/card";
import { FormDialog } from "../ui/dialog";
import { showCount } from "../ui/format";
import { FIELDS, fromTyped, type Group, isSame, type SettingField, withLabels } from "./setting-fields";
import { GROUPS } from "./setting-labels";
import { SettingRow } from "./setting-row";
import { useDraft } from "./use-draft";

interface Risk {
  preview: RetentionPreview;
  save(): Promise<void>;
}

function ConfirmPeriods({ preview, save, onClose }: Risk & { onClose(): void }): ReactNode {
  const { messages, supersededFacts, datasets } = preview.wouldDelete;
  const losses = `${showCount(messages, "message")}, ${showCount(supersededFacts, "superseded fact")}`;
  return (
    <FormDialog
      isDangerous
      title="Save these periods?"
      description={`As things stand, the next daily pass would delete ${losses} and ${showCount(datasets, "idle dataset")}, for good.`}
      action="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {datasets > 0 && (
        <Section title="Datasets that will go">
          <p className="wrap-anywhere">
            {preview.idleDatasets.join(", ")}
            {datasets > preview.idleDatasets.length && ", and more"}
          </p>
        </Section>
      )}
    </FormDialog>
  );
}

/** The API's issues, by the path of the setting that each concerns. */
function issuesIn(error: unknown): Record<string, string | undefined> {
  const placed = issuesByField(
    refusalOf(error)?.issues,
    FIELDS.map(({ path }) => path),
  );
  return Object.fromEntries([...placed].map(([path, message]) => [path, withLabels(message)]));
}

interface Props {
  saved: Settings;
  group: Group;
  onGroup(group: Group): void;
}

/** One form for all groups, so that what is typed in one outlasts a look at another. */
export function SettingsForm({ saved, group, onGroup }: Props): ReactNode {
  const { client } = trpc.useUtils();
  const canSave = useCan()("admin.updateSettings");
  const draft = useDraft(saved);
  const [isSaving, setSaving] = useState(false);
  const [issues, setIssues] = useState<Record<string, string | undefined>>({});
  const [failure, setFailure] = useState<string | null>(null);
  const [risk, setRisk] = useState<Risk | null>(null);

  function showRefusal(error: unknown): void {
    const placed = issuesIn(error);
    const refused = FIELDS.filter(({ path }) => placed[path]);
    const labels = refused.map(({ label }) => `“${label}”`).join(", ");
    setIssues(placed);
    const cause = labels ? `Check ${labels}.` : withLabels(messageOf(error));
    setFailure(refusalOf(error) ? `Not saved. ${cause}` : cause);
    if (refused[0] && !refused.some((field) => field.group === group)) onGroup(refused[0].group);
  }

  function clearErrors(): void {
    setIssues({});
    setFailure(null);
  }

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    clearErrors();
    setSaving(true);
    try {
      const preview = draft.patch.retention && (await client.previewRetention.query(draft.patch.retention));
      if (preview && Object.values(preview.wouldDelete).some(Boolean)) setRisk({ preview, save: draft.save });
      else await draft.save();
    } catch (error) {
      showRefusal(error);
    }
    setSaving(false);
  }

  const rows = (fields: SettingField[]): ReactNode => (
    <fieldset disabled={!canSave} className="min-w-0">
      <ul className="divide-y">
        {fields.map((field) => (
          <SettingRow
            key={field.path}
            field={field}
            value={draft.shown(field)}
            error={issues[field.path]}
            onChange={(typed) => {
              draft.type(field, typed);
              if (issues[field.path]) clearErrors();
            }}
          />
        ))}
      </ul>
    </fieldset>
  );
  const { title, description } = GROUPS[group];
  const fields = FIELDS.filter((field) => field.group === group);
  const advanced = fields.filter(({ isAdvanced }) => isAdvanced);
  const tuned = advanced.filter((field) => !isSame(fromTyped(field, draft.shown(field)), field.defaultValue));
  const unsavedGroups = [...new Set(draft.changed.map((field) => GROUPS[field.group].title))];
  const isDirty = draft.changed.length > 0;
  return (
    <Card title={title} description={description} isFlush>
      {!canSave && (
        <p className="border-b px-4 py-3 text-muted-foreground">Your role can read these, but not change them.</p>
      )}
      <form noValidate onSubmit={submit} {...unsaved(isDirty)}>
        {rows(fields.filter(({ isAdvanced }) => !isAdvanced))}
        {advanced.length > 0 && (
          <details key={group} className="border-t">
            <summary className="cursor-pointer px-4 py-3 font-medium">
              Advanced {tuned.length > 0 && <Muted>· {tuned.length} changed from the default</Muted>}
            </summary>
            {rows(advanced)}
          </details>
        )}
        <div hidden={!canSave} className="sticky bottom-0 flex flex-col gap-2 rounded-b-lg border-t bg-card px-4 py-3">
          {failure && <Notice tone="danger">{failure}</Notice>}
          <div className="flex items-center justify-end gap-2">
            <span className="flex-1 text-muted-foreground">
              {isDirty ? `You have unsaved changes in ${unsavedGroups.join(", ")}.` : "A saved change applies at once."}
            </span>
            <Button
              disabled={!isDirty || isSaving}
              onClick={() => {
                draft.discard();
                clearErrors();
              }}
            >
              Discard
            </Button>
            <Button type="submit" variant="primary" disabled={!isDirty} isBusy={isSaving}>
              Save
            </Button>
          </div>
        </div>
      </form>
      {risk && <ConfirmPeriods {...risk} onClose={() => setRisk(null)} />}
    </Card>
  );
}
