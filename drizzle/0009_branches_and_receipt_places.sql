ALTER TABLE "receipts" ADD COLUMN "place" text;--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "left_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "messages" ADD COLUMN "follows" integer;--> statement-breakpoint
ALTER TABLE "threads" ADD COLUMN "left_sequences" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "threads" ADD COLUMN "history_digest" text;