CREATE TABLE "note_passages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"note_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"title" text NOT NULL,
	"heading" text NOT NULL,
	"text" text NOT NULL,
	"tokens" integer NOT NULL,
	"is_current" boolean NOT NULL,
	"version" bigint NOT NULL,
	"embedding" halfvec,
	"embedding_model" text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "note_versions" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"note_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"content" text NOT NULL,
	"chars" integer NOT NULL,
	"excerpt" text NOT NULL,
	"title" text,
	"tags" jsonb NOT NULL,
	"metadata" text,
	"scope" text NOT NULL,
	"pinned" boolean NOT NULL,
	"passages" jsonb NOT NULL,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"version" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"key" text NOT NULL,
	"latest" integer NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"written_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shared_reads" (
	"dataset_id" uuid PRIMARY KEY NOT NULL,
	"read_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "shared" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "note_passages" ADD CONSTRAINT "note_passages_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "note_passages" ADD CONSTRAINT "note_passages_note_id_notes_id_fk" FOREIGN KEY ("note_id") REFERENCES "public"."notes"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "note_versions" ADD CONSTRAINT "note_versions_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "note_versions" ADD CONSTRAINT "note_versions_note_id_notes_id_fk" FOREIGN KEY ("note_id") REFERENCES "public"."notes"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notes" ADD CONSTRAINT "notes_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shared_reads" ADD CONSTRAINT "shared_reads_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "note_passages_note_id_number_index" ON "note_passages" USING btree ("note_id","number");--> statement-breakpoint
CREATE INDEX "note_passages_dataset_id_version_index" ON "note_passages" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE INDEX "note_passages_embedding_model_dataset_id_index" ON "note_passages" USING btree ("embedding_model","dataset_id");--> statement-breakpoint
CREATE UNIQUE INDEX "note_versions_note_id_number_index" ON "note_versions" USING btree ("note_id","number");--> statement-breakpoint
CREATE INDEX "note_versions_dataset_id_version_index" ON "note_versions" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE UNIQUE INDEX "notes_dataset_id_key_index" ON "notes" USING btree ("dataset_id","key");--> statement-breakpoint
CREATE TRIGGER note_removals AFTER DELETE ON notes
  REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION note_removals();
