import { type SQL, sql } from "drizzle-orm";
import { CUES } from "@/memory/core/text/cues";
import { PROFILE_CUE } from "@/memory/core/text/search-columns";
import { CONSTRAINT, ENDED, INSTRUCTION, TRAIT } from "@/memory/core/text/traits/traits";
import { IS_NAMED } from "./find-hits";
import { asked, KIND, literal } from "./sample-request";
import { DEPTHS } from "./shortlist";

// Which passages a sample holds: the hits, and all that the quotes' source and the profile reach from them.

const SAID = literal(KIND.said);
const REPLIES = literal(KIND.replies);
/** A long message that does not match by itself is represented by this many passages, from its start. */
export const LEADING_PASSAGES = 3;
/** How many passages are read of a message that is wanted whole. */
const WHOLE = 60;
/** The best hits of a kind, which bring the assistant's reply. */
const BEST = 8;
/** How many changes are read that share a word with a short hit. The longer the word, the likelier that it names the thing. */
const REPLACEMENTS = 20;
/** A passage of up to this many tokens may mean little without the messages before it. */
export const SHORT_TOKENS = 24;
/** How many of the newest statements of a kind are read. The profile has room for far fewer. */
const STATEMENTS = { usual: 25, vital: 100 };
/** All of these are read, so that an allergy or a rule that is in every chat cannot crowd out one that was said once. */
const ALWAYS_READ =
  CONSTRAINT | TRAIT.allergyEnded | TRAIT.dietEnded | TRAIT.accessEnded | INSTRUCTION | TRAIT.withdrawal;
/** How many of the newest copies of the same words count. The very newest may be part of a role-play. */
const COPIES = 3;
/** What these mean depends on the messages around them, so none is a copy of another. */
const IN_CONTEXT = TRAIT.withdrawal | PROFILE_CUE.question | PROFILE_CUE.correction | PROFILE_CUE.rolePlay;
const VITAL = ENDED | PROFILE_CUE.rolePlay;

const NEWEST_FIRST = sql`said_at desc, thread_id desc, sequence desc`;

/** The nearest messages from people on one side of `from`. */
function people(side: "before" | "after", count: number): SQL {
  const range =
    side === "before"
      ? sql`between origin.sequence - 8 and origin.sequence - 1 order by sequence desc`
      : sql`between origin.sequence + 1 and origin.sequence + 8 order by sequence`;
  return sql`(select sequence from messages
    where thread_id = origin.thread_id and is_human and retired_at is null and sequence ${range} limit ${literal(count)})`;
}

const PROFILE = sql`statements as materialized (
  select place, thread_id, sequence, profile_cues from (
    select *, row_number() over (partition by profile_cues order by ${NEWEST_FIRST}) as age
    from (
      select place, thread_id, sequence, profile_cues, said_at,
        row_number() over (partition by saying order by ${NEWEST_FIRST}) as copy
      from marked
      where profile_cues is not null and is_in_view and not ${asked("is_shared")} and (
        kind = ${REPLIES} or speaker = 'user' or speaker = any(array(select speaker from speakers where alone > 0))
        or profile_cues & ${literal(PROFILE_CUE.rolePlay)} <> 0)) said
    where copy <= ${literal(COPIES)} or profile_cues & ${literal(IN_CONTEXT)} <> 0) aged
  where age <= case when profile_cues & ${literal(VITAL)} <> 0
    then ${literal(STATEMENTS.vital)} else ${literal(STATEMENTS.usual)} end
    or profile_cues & ${literal(ALWAYS_READ)} <> 0)`;

/** Single passages, each of which brings the start of its message and the passages beside it. */
const PICKED = sql`picked as materialized (
  select place, thread_id, sequence from hits where kind <= ${REPLIES}
  union all select place, thread_id, sequence from statements
  union all select place, thread_id, sequence from unembedded where kind = ${SAID}
  union all select newest.* from totals, lateral (
    select place, thread_id, sequence from scan where kind = totals.kind and is_allowed and may_be_newest
    order by ${NEWEST_FIRST} limit (${asked("newest")})[totals.kind]) newest
    where totals.kind <= ${REPLIES}
  union all (
    select place, thread_id, sequence from scan where kind = ${SAID} and is_allowed and ${IS_NAMED}
      and case when cardinality(${asked("periods")}) > 0 then said_at <@ any(${asked("periods")}) else true end
      and (cardinality(${asked("periods")}) > 0 or (exists (select from named) and ${asked("first_vector")} is null))
    order by ${NEWEST_FIRST} limit ${DEPTHS}[${SAID}] / 2)
  union all (
    select place, thread_id, sequence from scan where kind <= ${REPLIES} and cardinality(${asked("periods")}) > 0 and said_at < ${asked("now")}
    order by ${NEWEST_FIRST} limit 1)
  union all (
    select ctid, thread_id, sequence from passages
    where ctid = any(array(select place from marked where may_replace and is_allowed))
      and exists (select from short_hits)
      and string_to_array(replaces, ' ') && array(select unnest(words) from short_hits)
    order by (select max(length(term)) from unnest(string_to_array(replaces, ' ')) term
      where term = any(array(select unnest(words) from short_hits))) desc, ${NEWEST_FIRST}
    limit ${literal(REPLACEMENTS)}))`;

const SHORT_HITS = sql`short_hits as materialized (
  select string_to_array(words, ' ') as words from passages
  where ctid = any(array(select place from hits where kind = ${SAID} and rank <= 4)) and tokens <= ${literal(SHORT_TOKENS)})`;

const WANTED = sql`wanted as materialized (
  select thread_id, sequence, false as is_whole from picked
  union all select thread_id, sequence, true from statements where profile_cues & ${literal(PROFILE_CUE.question)} = 0
  union all select thread_id, sequence + 1, false from statements where profile_cues & ${literal(PROFILE_CUE.question)} <> 0
  union all select thread_id, sequence, true from hits where kind = ${SAID} and rank <= 2
  union all select thread_id, near.sequence, false
    from hits origin, lateral (${people("before", 2)} union all ${people("after", 2)}) near
    where rank <= case kind when ${SAID} then ${DEPTHS}[${SAID}] * 0.3 when ${REPLIES} then ${literal(BEST)} end
  union all select thread_id, sequence + step, false from hits, unnest(array[1, 3, 5]) step
    where kind = ${SAID} and (step = 1 and rank <= ${literal(BEST)} or rank <= 3 and ${asked("asks_for_reply")}))`;

/** The passages of some messages. */
function passagesOf(messages: SQL): SQL {
  return sql`(
    select ctid as place, message_id, thread_id, sequence, start, role, tokens, item,
      role = 'user' and tokens <= ${literal(SHORT_TOKENS)} and text ~* ${literal(CUES.choice)} as is_choice
    from passages where message_id = any(array(
      select (select id from messages where thread_id = listed.thread_id and sequence = listed.sequence)
      from (${messages}) listed)))`;
}

/** A reply is as private as what it answers, and "Yes" as its question. So each comes with those. */
const CONTEXT = sql`reached as materialized ${passagesOf(sql`select distinct thread_id, sequence from wanted`)},
dependent as materialized (
  select thread_id, sequence, bool_or(is_choice) as is_choice from reached
  where role = 'assistant' or tokens <= ${literal(SHORT_TOKENS)} group by 1, 2
), context as materialized (
  select thread_id, sequence - 1 as sequence, is_choice as is_whole from dependent
  union all select thread_id, near.sequence, false from dependent origin, lateral ${people("before", 1)} near)`;

const CHOSEN = sql`chosen_passages as materialized (
  select place, message_id, thread_id from (
    select *, row_number() over message as number, lead(start) over message is null as is_last,
      is_picked or lag(is_picked) over message or lead(is_picked) over message as is_near_picked
    from (
      select *, place in (select place from picked) as is_picked
      from (select * from reached union all select * from ${passagesOf(sql`select thread_id, sequence from context except select thread_id, sequence from wanted`)} before) everything) flagged
    window message as (partition by message_id order by start)) numbered
  where number <= ${literal(LEADING_PASSAGES)} or is_last or is_near_picked or number <= ${literal(WHOLE)} and (
    item is not null and ${asked("asks_for_item")} or (thread_id, sequence) in (
      select thread_id, sequence from wanted where is_whole union all select thread_id, sequence from context where is_whole)))`;

/** Common table expressions, which end in `chosen_passages`. */
export const CHOOSE_PASSAGES = sql.join([PROFILE, SHORT_HITS, PICKED, WANTED, CONTEXT, CHOSEN], sql`, `);
