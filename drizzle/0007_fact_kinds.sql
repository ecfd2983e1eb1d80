ALTER TABLE "datasets" ADD COLUMN "stale_timeline" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "facts" ADD COLUMN "occasion" text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "facts" ADD COLUMN "text" text;--> statement-breakpoint
ALTER TABLE "facts" ADD COLUMN "sensitive" boolean;--> statement-breakpoint
ALTER TABLE "facts" ADD COLUMN "in_profile" boolean;--> statement-breakpoint
ALTER TABLE "facts" ADD COLUMN "metadata" text;--> statement-breakpoint
ALTER TABLE "spans" ADD COLUMN "kind" text DEFAULT 'state' NOT NULL;--> statement-breakpoint
ALTER TABLE "spans" ADD COLUMN "valid_at_precision" text DEFAULT 'day' NOT NULL;--> statement-breakpoint
ALTER TABLE "spans" ADD COLUMN "valid_until_precision" text DEFAULT 'day' NOT NULL;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "kind" text;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "text" text;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "valid_at_precision" text DEFAULT 'day' NOT NULL;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "valid_until_precision" text DEFAULT 'day' NOT NULL;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "voids" text;--> statement-breakpoint
ALTER TABLE "tellings" ADD COLUMN "additive" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "verdicts" ADD COLUMN "said_until" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "datasets_stale" ON "datasets" USING btree ("id") WHERE "datasets"."stale_timeline";--> statement-breakpoint
-- Start-up computes these timelines again: each has a slot that held one value only because another slot did.
UPDATE "datasets" SET "stale_timeline" = true WHERE "id" IN (
  SELECT "facts"."dataset_id" FROM "facts" LEFT JOIN "tellings" ON "tellings"."fact_id" = "facts"."id"
    JOIN "datasets" ON "datasets"."id" = "facts"."dataset_id"
  WHERE "facts"."exclusive"
  GROUP BY "facts"."dataset_id", "facts"."slot", "facts"."scope"
  HAVING count(*) FILTER (
    WHERE "tellings"."exclusive_key" = "facts"."predicate_key" AND "tellings"."withdrawn_at" IS NULL
      AND "tellings"."confidence" >= "datasets"."timeline_confidence") = 0);
