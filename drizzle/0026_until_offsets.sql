ALTER TABLE "spans" ADD COLUMN "until_offset" smallint;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "until_offset" smallint;--> statement-breakpoint
-- For spans that were stored without the column, here or in an archive. An end is on the clock of the successor that
-- begins there, or else on that of the telling that ended or cancelled it. Null stands for the start's clock, so only
-- the few spans that end on another are written.
CREATE FUNCTION fill_until_offsets(filled uuid) RETURNS void LANGUAGE sql SET jit = off AS $$
  WITH ended AS MATERIALIZED (
    SELECT id, utc_offset, CASE WHEN valid_until > valid_at AND kind <> 'event' THEN coalesce(
      (SELECT successor.utc_offset FROM spans successor
        WHERE successor.dataset_id = filled AND successor.valid_at = span.valid_until AND successor.fact_id = span.superseded_by
        ORDER BY successor.recorded_at DESC LIMIT 1),
      -- The conditions on `greatest` rule out no more rows. They are there so that the index `tellings_by_latest_time` is used.
      (SELECT told.utc_offset FROM tellings told
        WHERE told.fact_id = span.fact_id AND told.valid_until = span.valid_until
          AND greatest(told.said_at, told.valid_at, told.valid_until) >= span.valid_until
          AND (told.withdrawn_at IS NULL OR told.withdrawn_at >= span.replaced_at)
        ORDER BY greatest(told.said_at, told.valid_at, told.valid_until) LIMIT 1))
    WHEN reason = 'cancelled' THEN
      (SELECT told.utc_offset FROM tellings told
        WHERE told.fact_id = span.fact_id AND told.said_at = span.invalid_at
          AND greatest(told.said_at, told.valid_at, told.valid_until) >= span.invalid_at
          AND (told.withdrawn_at IS NULL OR told.withdrawn_at >= span.replaced_at)
        ORDER BY greatest(told.said_at, told.valid_at, told.valid_until) LIMIT 1)
    END AS until_offset
    FROM spans span WHERE dataset_id = filled AND until_offset IS NULL AND valid_until IS NOT NULL)
  UPDATE spans SET until_offset = ended.until_offset FROM ended
  WHERE spans.dataset_id = filled AND spans.id = ended.id AND ended.until_offset <> ended.utc_offset;
$$;--> statement-breakpoint
-- A dataset that knows only one clock has nothing to fill.
SELECT fill_until_offsets(dataset_id) FROM (
  SELECT dataset_id FROM (SELECT dataset_id, utc_offset FROM spans UNION ALL SELECT dataset_id, utc_offset FROM tellings) clocks
  GROUP BY dataset_id HAVING min(utc_offset) <> max(utc_offset)) mixed;
