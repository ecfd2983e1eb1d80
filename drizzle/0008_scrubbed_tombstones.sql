ALTER TABLE "schedules" ADD COLUMN "unextracted" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "threads" ADD COLUMN "deleted_human_sequence" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
-- A deleted fact keeps its dates, so that what it superseded stays closed. Its keys and tiebreaks are hashes of its
-- words, against which a guess could be tested. So its own id replaces its keys, unless it is one value of a slot that
-- a remaining fact spells out anyway, and a tiebreak keeps only whether it lost a tie in that slot.
CREATE FUNCTION scrub_tombstones(scrubbed uuid) RETURNS void LANGUAGE sql AS $$
  UPDATE tellings SET tiebreak = CASE WHEN EXISTS (
      SELECT FROM facts rival JOIN tellings tied ON tied.fact_id = rival.id
      WHERE rival.dataset_id = scrubbed AND rival.slot = gone.slot AND rival.deleted_at IS NULL
        AND (tied.said_at, tied.sequence, tied.position) = (tellings.said_at, tellings.sequence, tellings.position)
        AND tied.tiebreak > tellings.tiebreak
    ) THEN -32768 ELSE 32767 END
  FROM facts gone
  WHERE gone.dataset_id = scrubbed AND gone.deleted_at IS NOT NULL AND tellings.fact_id = gone.id
    AND tellings.tiebreak NOT IN (-32768, 32767);

  WITH renamed AS (
    UPDATE facts gone SET subject_key = id, predicate_key = id, slot = id
    WHERE dataset_id = scrubbed AND deleted_at IS NOT NULL AND slot <> subject_key
      AND NOT (exclusive AND EXISTS (
        SELECT FROM facts mate
        WHERE mate.dataset_id = scrubbed AND mate.slot = gone.slot AND mate.deleted_at IS NULL))
    RETURNING id)
  UPDATE tellings SET exclusive_key = fact_id WHERE fact_id IN (SELECT id FROM renamed) AND exclusive_key IS NOT NULL;
$$;--> statement-breakpoint
SELECT scrub_tombstones(dataset_id) FROM (SELECT DISTINCT dataset_id FROM facts WHERE deleted_at IS NOT NULL) affected;
