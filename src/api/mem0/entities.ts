import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { name } from "@/contract/fields";
import { limits } from "@/contract/limits";

// Where Mem0's four ids go in Soda:
//
//   user_id   agent_id   app_id   run_id      Dataset               Scope
//   ada                                       ada
//   ada       support             run-7       ada                   support/run-7
//   ada                  ios      run-7       ada                   app:ios/run:run-7
//             support                         mem0:agent:support    support

/** Most specific first. */
export const ENTITY_TYPES = ["user", "agent", "run", "app"] as const;
export type EntityType = (typeof ENTITY_TYPES)[number];
export type Entities = Record<`${EntityType}_id`, string | null>;

export interface Entity {
  type: EntityType;
  name: string;
}

/** Many apps' ids are numbers. */
export const entityId = z.preprocess((id) => (typeof id === "number" ? String(id) : id), name);

const OWNERLESS = /^mem0:(agent|run|app):(.+)$/s;

/** The dataset of a user, or of the memories that belong to another entity and to no user. */
export function datasetOf({ type, name }: Entity): string {
  if (type === "user" && OWNERLESS.test(name)) {
    throw new SodaError("invalid", "A user_id may not start with mem0:agent:, mem0:run: or mem0:app:.");
  }
  return type === "user" ? name : `mem0:${type}:${name}`;
}

export function ownerOf(dataset: string): Entity {
  const [, type = "user", name = dataset] = OWNERLESS.exec(dataset) ?? [];
  return { type: type as EntityType, name };
}

/** An id as one part of a scope. */
export function scopePart(id: string): string {
  return id.replace(/[%/:]/g, encodeURIComponent);
}

export function placeOf(ids: Partial<Entities>): { dataset: string; scope?: string } {
  const type = ENTITY_TYPES.find((type) => ids[`${type}_id`]);
  if (!type) throw new SodaError("invalid", "Give a user_id, an agent_id, a run_id or an app_id.");
  const { agent_id: agent, app_id: app, run_id: run } = ids;
  const parts = [
    app && `app:${scopePart(app)}`,
    agent && scopePart(agent),
    run && (agent ? "" : "run:") + scopePart(run),
  ];
  const place = {
    dataset: datasetOf({ type, name: ids[`${type}_id`] as string }),
    scope: parts.filter(Boolean).join("/") || undefined,
  };
  if (Math.max(place.dataset.length, place.scope?.length ?? 0) <= limits.nameChars) return place;
  throw new SodaError(
    "invalid",
    "The agent_id, app_id and run_id are too long: together they may take about 240 characters.",
  );
}

export function entitiesAt(dataset: string, scope: string): Entities {
  const parts = scope === "" ? [] : scope.split("/");
  const labelled = (label: string): string | undefined =>
    parts.find((part) => part.startsWith(label))?.slice(label.length);
  const [agent, run = labelled("run:")] = parts.filter((part) => !/^(app|run):/.test(part));
  const idOf = (part?: string): string | null => part?.replace(/%(25|2F|3A)/g, decodeURIComponent) ?? null;
  const user_id = OWNERLESS.test(dataset) ? null : dataset;
  return { user_id, agent_id: idOf(agent), app_id: idOf(labelled("app:")), run_id: idOf(run) };
}
