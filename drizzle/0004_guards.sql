ALTER TABLE "datasets" ADD COLUMN "pruned_version" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "calls" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "calls_minute" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "schedules" ADD COLUMN "skipped_until" timestamp (3) with time zone DEFAULT 'epoch' NOT NULL;--> statement-breakpoint
CREATE INDEX "episodes_completed" ON "episodes" USING btree ("updated_at") WHERE "episodes"."status" = 'completed';--> statement-breakpoint
CREATE INDEX "schedules_sweep" ON "schedules" USING btree ("skipped_until") WHERE "schedules"."waiting" > 0;