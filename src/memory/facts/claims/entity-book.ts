import { and, eq, or, sql } from "drizzle-orm";
import { type EntityType, USER } from "@/contract/facts";
import { addToGroup, groupBy } from "@/contract/group-by";
import { limits } from "@/contract/limits";
import { oneLine } from "@/contract/text";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { preparedSelect } from "@/db/prepared";
import { entities } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import { normalName } from "../normal-name";
import { type EntityRow, entityColumns } from "../rows";
import type { Mention } from "../statement";
import { numbersIn } from "./terms";

type Known = Pick<EntityRow, "id" | "name" | "normalName" | "type" | "mergedInto">;

const param = sql.placeholder;

const namedEntities = preparedSelect(
  "named_entities",
  subquery
    .select(entityColumns)
    .from(entities)
    .where(
      and(
        eq(entities.datasetId, param("datasetId")),
        or(isAnyOf(entities.normalName, param("names")), isAnyOf(entities.id, param("ids"))),
      ),
    ),
);

/** Finds the entity that a mention names. Only an equal name and type, or a reference to a known one, makes two one. */
export class EntityBook {
  /** The entities that were named for the first time, and are not stored yet. */
  readonly added: Known[] = [];
  private readonly byId: Map<string, Known>;
  private readonly byName: Map<string, Known[]>;

  private constructor(known: Known[]) {
    this.byId = new Map(known.map((entity) => [entity.id, entity]));
    this.byName = groupBy(this.byId.values(), (entity) => entity.normalName);
  }

  static async open(db: Queryable, datasetId: string, mentions: Mention[]): Promise<EntityBook> {
    const names = new Set(mentions.flatMap(({ name, aliases = [] }) => [name, ...aliases]).map(normalName));
    const ids = new Set(mentions.flatMap((mention) => mention.entityId ?? []));
    const named = await namedEntities(db, { datasetId, names: [...names], ids: [...ids] });
    const targetIds = named.flatMap((entity) => entity.mergedInto ?? []);
    if (targetIds.length === 0) return new EntityBook(named);
    const targets = await db.select(entityColumns).from(entities).where(isAnyOf(entities.id, targetIds));
    return new EntityBook([...named, ...targets]);
  }

  subject(mention: Mention): Known | null {
    if (normalName(mention.name) === USER) return null;
    const namesake = mention.type ? null : this.onlyNamesake(mention.name);
    const type = mention.type ?? mention.typeIfNew ?? "PERSON";
    return this.withAliases(this.referredTo(mention) ?? namesake ?? this.named(mention.name, type), mention);
  }

  object(mention: Mention): Known | null {
    const entity = this.objectEntity(mention);
    return entity && this.withAliases(entity, mention);
  }

  /** Stores each new alias as an entity that is already merged into this one. */
  private withAliases(entity: Known, { aliases = [] }: Mention): Known {
    for (const name of aliases) {
      const normal = normalName(name);
      if (normal === USER || this.byName.has(normal)) continue;
      this.add({ id: newId(), name: oneLine(name), normalName: normal, type: entity.type, mergedInto: entity.id });
    }
    return entity;
  }

  private objectEntity(mention: Mention): Known | null {
    if (normalName(mention.name) === USER || mention.name.length > limits.nameChars) return null;
    const referred = this.referredTo(mention);
    if (referred) return referred;
    if (mention.type) return this.named(mention.name, mention.type);
    // With no type it is plain text, unless a merge made it another name for something.
    const namesake = this.onlyNamesake(mention.name);
    return namesake?.normalName === normalName(mention.name) ? null : namesake;
  }

  private onlyNamesake(name: string): Known | null {
    const [only, ...others] = new Set(this.byName.get(normalName(name))?.map((entity) => this.current(entity)));
    return only && others.length === 0 ? only : null;
  }

  // A reference is ignored if the names differ in a number, because models take "locker 214" and "locker 215" for one.
  private referredTo({ entityId, name }: Mention): Known | null {
    const entity = this.byId.get(entityId ?? "");
    if (!entity) return null;
    const [mentioned, known] = [numbersIn(name), numbersIn(entity.name)];
    return mentioned === "" || mentioned === known ? this.current(entity) : null;
  }

  private named(name: string, type: EntityType): Known {
    const normal = normalName(name);
    const known = this.byName.get(normal)?.find((entity) => entity.type === type);
    if (known) return this.current(known);
    return this.add({ id: newId(), name: oneLine(name), normalName: normal, type, mergedInto: null });
  }

  private add(entity: Known): Known {
    this.byId.set(entity.id, entity);
    addToGroup(this.byName, entity.normalName, entity);
    this.added.push(entity);
    return entity;
  }

  private current(entity: Known): Known {
    return this.byId.get(entity.mergedInto ?? "") ?? entity;
  }
}
