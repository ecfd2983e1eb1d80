ALTER TABLE "forgotten_threads" ADD COLUMN "marks" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "forgotten_threads" DROP COLUMN "retries";