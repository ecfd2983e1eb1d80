DROP INDEX "passages_embedding_model_dataset_id_index";--> statement-breakpoint
ALTER TABLE "passages" ADD COLUMN "heading" text;--> statement-breakpoint
ALTER TABLE "passages" ADD COLUMN "item" integer;--> statement-breakpoint
ALTER TABLE "passages" ADD COLUMN "role" text DEFAULT 'user' NOT NULL;--> statement-breakpoint
ALTER TABLE "threads" ADD COLUMN "unquoted_sequence" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX "passages_to_embed" ON "passages" USING btree ("embedding_model","dataset_id") WHERE "passages"."role" = 'user';--> statement-breakpoint
CREATE INDEX "threads_unquoted" ON "threads" USING btree ("dataset_id") WHERE "threads"."unquoted_sequence" > 0;--> statement-breakpoint
UPDATE "passages" SET "role" = 'assistant' FROM "messages"
  WHERE "passages"."speaker" = 'assistant' AND "messages"."id" = "passages"."message_id" AND "messages"."role" = 'assistant';--> statement-breakpoint
UPDATE "threads" SET "unquoted_sequence" = "last_sequence" WHERE "last_sequence" > 0;
