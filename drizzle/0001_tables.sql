CREATE TABLE "checkpoint_jobs" (
	"thread_id" uuid PRIMARY KEY NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"claim_id" uuid,
	"failures" integer DEFAULT 0 NOT NULL,
	"draft" text
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"id" uuid PRIMARY KEY NOT NULL,
	"thread_id" uuid NOT NULL,
	"to_sequence" integer NOT NULL,
	"summary" text NOT NULL,
	"summarised_sequence" integer NOT NULL,
	"previews" text NOT NULL,
	"text" text NOT NULL,
	"tokens" integer NOT NULL,
	"source_tokens" double precision NOT NULL,
	"kept_sequence" integer,
	"squeezed_sequence" integer NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "daily_passes" (
	"project_id" uuid PRIMARY KEY NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"claim_id" uuid,
	"chore" integer DEFAULT 0 NOT NULL,
	"reached" uuid,
	"failures" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "datasets" (
	"id" uuid PRIMARY KEY NOT NULL,
	"project_id" uuid NOT NULL,
	"name" text NOT NULL,
	"version" bigint DEFAULT 0 NOT NULL,
	"facts_version" bigint DEFAULT 0 NOT NULL,
	"erased_version" bigint DEFAULT 0 NOT NULL,
	"timeline_confidence" double precision,
	"created_at" timestamp (3) with time zone NOT NULL,
	"changed_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "removals" (
	"dataset_id" uuid NOT NULL,
	"version" bigint NOT NULL,
	"item_id" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "episodes" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"thread_id" uuid NOT NULL,
	"scope" text NOT NULL,
	"from_sequence" integer NOT NULL,
	"to_sequence" integer NOT NULL,
	"status" text NOT NULL,
	"summary" text,
	"key_learnings" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"message_count" integer NOT NULL,
	"token_count" integer NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone NOT NULL,
	"processing_started_at" timestamp (3) with time zone,
	"processing_completed_at" timestamp (3) with time zone,
	"step" text,
	"resume_at" jsonb,
	"statements" text,
	"learnt" boolean DEFAULT false NOT NULL,
	"due_at" timestamp (3) with time zone,
	"attempt" uuid,
	"held_until" timestamp (3) with time zone,
	"error" text,
	"retry_count" integer DEFAULT 0 NOT NULL,
	"steps" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"updated_at" timestamp (3) with time zone NOT NULL,
	"version" bigint NOT NULL,
	"embedding" halfvec,
	"embedding_model" text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "entities" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"name" text NOT NULL,
	"normal_name" text NOT NULL,
	"type" text NOT NULL,
	"merged_into" uuid,
	"version" bigint NOT NULL,
	"embedding" halfvec,
	"embedding_model" text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "facts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"scope" text NOT NULL,
	"subject" text NOT NULL,
	"predicate" text NOT NULL,
	"object" text NOT NULL,
	"object_type" text,
	"subject_entity_id" uuid,
	"object_entity_id" uuid,
	"words" text NOT NULL,
	"subject_key" text NOT NULL,
	"predicate_key" text NOT NULL,
	"object_key" text NOT NULL,
	"slot" text NOT NULL,
	"exclusive" boolean DEFAULT false NOT NULL,
	"pinned" boolean DEFAULT false NOT NULL,
	"merged_into" uuid,
	"edited_into" uuid,
	"consolidated" boolean DEFAULT false NOT NULL,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"deleted_at" timestamp (3) with time zone,
	"version" bigint NOT NULL,
	"embedding" halfvec,
	"embedding_model" text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "spans" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"fact_id" uuid NOT NULL,
	"valid_at" timestamp (3) with time zone NOT NULL,
	"valid_until" timestamp (3) with time zone,
	"utc_offset" smallint NOT NULL,
	"confidence" double precision NOT NULL,
	"superseded_by" uuid,
	"reason" text,
	"invalid_at" timestamp (3) with time zone,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"replaced_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "tellings" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"fact_id" uuid NOT NULL,
	"said_at" timestamp (3) with time zone NOT NULL,
	"utc_offset" smallint NOT NULL,
	"sequence" double precision NOT NULL,
	"position" integer NOT NULL,
	"tiebreak" smallint NOT NULL,
	"valid_at" timestamp (3) with time zone,
	"valid_until" timestamp (3) with time zone,
	"ends" boolean NOT NULL,
	"exclusive_key" text,
	"confidence" double precision NOT NULL,
	"message_id" uuid,
	"episode_id" uuid,
	"quote" text,
	"quote_start" integer,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"withdrawn_at" timestamp (3) with time zone,
	"withdrawal" text
);
--> statement-breakpoint
CREATE TABLE "verdicts" (
	"fact_id" uuid NOT NULL,
	"other_fact_id" uuid NOT NULL,
	"conflict" boolean NOT NULL,
	"kinship" text NOT NULL,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "verdicts_fact_id_other_fact_id_pk" PRIMARY KEY("fact_id","other_fact_id")
);
--> statement-breakpoint
CREATE TABLE "withheld" (
	"message_id" uuid NOT NULL,
	"start" integer NOT NULL,
	"end" integer NOT NULL,
	CONSTRAINT "withheld_message_id_start_end_pk" PRIMARY KEY("message_id","start","end")
);
--> statement-breakpoint
CREATE TABLE "operators" (
	"id" uuid PRIMARY KEY NOT NULL,
	"username" text NOT NULL,
	"password_hash" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "operators_username_unique" UNIQUE("username")
);
--> statement-breakpoint
CREATE TABLE "password_tries" (
	"username_hash" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"resets_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"hash" text PRIMARY KEY NOT NULL,
	"operator_id" uuid NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "passages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"message_id" uuid NOT NULL,
	"thread_id" uuid NOT NULL,
	"sequence" integer NOT NULL,
	"start" integer NOT NULL,
	"text" text NOT NULL,
	"tokens" integer NOT NULL,
	"speaker" text NOT NULL,
	"scope" text NOT NULL,
	"said_at" timestamp (3) with time zone NOT NULL,
	"utc_offset" smallint NOT NULL,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"version" bigint NOT NULL,
	"embedding" halfvec,
	"embedding_model" text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "api_keys" (
	"id" uuid PRIMARY KEY NOT NULL,
	"project_id" uuid NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"prefix" text NOT NULL,
	"read_only" boolean DEFAULT false NOT NULL,
	"dataset" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone,
	"revoked_at" timestamp (3) with time zone,
	CONSTRAINT "api_keys_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "installation" (
	"key" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "projects" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"settings" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "recall_times" (
	"project_id" uuid NOT NULL,
	"day" date NOT NULL,
	"bucket" integer NOT NULL,
	"recalls" bigint NOT NULL,
	CONSTRAINT "recall_times_project_id_day_bucket_pk" PRIMARY KEY("project_id","day","bucket")
);
--> statement-breakpoint
CREATE TABLE "recalls" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"thread_id" uuid,
	"query" text,
	"options" jsonb NOT NULL,
	"served" jsonb NOT NULL,
	"degraded" jsonb NOT NULL,
	"token_count" integer NOT NULL,
	"ms" real NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "restore_pieces" (
	"dataset_id" uuid NOT NULL,
	"start" bigint NOT NULL,
	"text" text NOT NULL,
	CONSTRAINT "restore_pieces_dataset_id_start_pk" PRIMARY KEY("dataset_id","start")
);
--> statement-breakpoint
CREATE TABLE "restores" (
	"dataset_id" uuid PRIMARY KEY NOT NULL,
	"archive_id" uuid NOT NULL,
	"received" bigint NOT NULL,
	"changed_at" timestamp (3) with time zone NOT NULL,
	"restored_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"thread_id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"covered_sequence" integer DEFAULT 0 NOT NULL,
	"waiting" integer NOT NULL,
	"idle_since" timestamp (3) with time zone NOT NULL,
	"joined" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"thread_id" uuid NOT NULL,
	"sequence" integer NOT NULL,
	"client_id" text,
	"role" text NOT NULL,
	"body" text NOT NULL,
	"shown" text,
	"shown_tokens" integer DEFAULT 0 NOT NULL,
	"shown_under" text DEFAULT '' NOT NULL,
	"set_aside" text,
	"is_human" boolean DEFAULT false NOT NULL,
	"system_hash" text,
	"metadata" text,
	"tokens" jsonb,
	"model" text,
	"latency_ms" double precision,
	"memory" text NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"utc_offset" smallint DEFAULT 0 NOT NULL,
	"recorded_at" timestamp (3) with time zone NOT NULL,
	"retired_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "threads" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"key" text,
	"scope" text DEFAULT '' NOT NULL,
	"tags" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"metadata" text,
	"settings" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"auto_compact_threshold" integer,
	"last_sequence" integer DEFAULT 0 NOT NULL,
	"message_count" integer DEFAULT 0 NOT NULL,
	"compacted_sequence" integer DEFAULT 0 NOT NULL,
	"compacted_at" timestamp (3) with time zone,
	"compaction_version" integer DEFAULT 0 NOT NULL,
	"compaction_error" text,
	"tail_messages" integer DEFAULT 0 NOT NULL,
	"prompt_tokens" double precision DEFAULT 0 NOT NULL,
	"model_context_window" integer,
	"created_at" timestamp (3) with time zone NOT NULL,
	"last_activity_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "model_usage" (
	"project_id" uuid NOT NULL,
	"day" date NOT NULL,
	"dataset_id" uuid,
	"model" text NOT NULL,
	"purpose" text NOT NULL,
	"calls" bigint NOT NULL,
	"failures" bigint NOT NULL,
	"input_tokens" bigint NOT NULL,
	"output_tokens" bigint NOT NULL,
	"ms" double precision NOT NULL,
	CONSTRAINT "model_usage_key" UNIQUE NULLS NOT DISTINCT("project_id","day","dataset_id","model","purpose")
);
--> statement-breakpoint
ALTER TABLE "checkpoint_jobs" ADD CONSTRAINT "checkpoint_jobs_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "daily_passes" ADD CONSTRAINT "daily_passes_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "datasets" ADD CONSTRAINT "datasets_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "removals" ADD CONSTRAINT "removals_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "episodes" ADD CONSTRAINT "episodes_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "episodes" ADD CONSTRAINT "episodes_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "entities" ADD CONSTRAINT "entities_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "facts" ADD CONSTRAINT "facts_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "facts" ADD CONSTRAINT "facts_subject_entity_id_entities_id_fk" FOREIGN KEY ("subject_entity_id") REFERENCES "public"."entities"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "facts" ADD CONSTRAINT "facts_object_entity_id_entities_id_fk" FOREIGN KEY ("object_entity_id") REFERENCES "public"."entities"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spans" ADD CONSTRAINT "spans_fact_id_facts_id_fk" FOREIGN KEY ("fact_id") REFERENCES "public"."facts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tellings" ADD CONSTRAINT "tellings_fact_id_facts_id_fk" FOREIGN KEY ("fact_id") REFERENCES "public"."facts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tellings" ADD CONSTRAINT "tellings_message_id_messages_id_fk" FOREIGN KEY ("message_id") REFERENCES "public"."messages"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tellings" ADD CONSTRAINT "tellings_episode_id_episodes_id_fk" FOREIGN KEY ("episode_id") REFERENCES "public"."episodes"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "verdicts" ADD CONSTRAINT "verdicts_fact_id_facts_id_fk" FOREIGN KEY ("fact_id") REFERENCES "public"."facts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "verdicts" ADD CONSTRAINT "verdicts_other_fact_id_facts_id_fk" FOREIGN KEY ("other_fact_id") REFERENCES "public"."facts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "withheld" ADD CONSTRAINT "withheld_message_id_messages_id_fk" FOREIGN KEY ("message_id") REFERENCES "public"."messages"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_operator_id_operators_id_fk" FOREIGN KEY ("operator_id") REFERENCES "public"."operators"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "passages" ADD CONSTRAINT "passages_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "passages" ADD CONSTRAINT "passages_message_id_messages_id_fk" FOREIGN KEY ("message_id") REFERENCES "public"."messages"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "recall_times" ADD CONSTRAINT "recall_times_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "recalls" ADD CONSTRAINT "recalls_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "restore_pieces" ADD CONSTRAINT "restore_pieces_dataset_id_restores_dataset_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."restores"("dataset_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "restores" ADD CONSTRAINT "restores_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "schedules" ADD CONSTRAINT "schedules_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "schedules" ADD CONSTRAINT "schedules_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "messages" ADD CONSTRAINT "messages_thread_id_threads_id_fk" FOREIGN KEY ("thread_id") REFERENCES "public"."threads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "threads" ADD CONSTRAINT "threads_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "model_usage" ADD CONSTRAINT "model_usage_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "model_usage" ADD CONSTRAINT "model_usage_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "checkpoint_jobs_due_at_index" ON "checkpoint_jobs" USING btree ("due_at");--> statement-breakpoint
CREATE UNIQUE INDEX "checkpoints_thread_id_to_sequence_index" ON "checkpoints" USING btree ("thread_id","to_sequence");--> statement-breakpoint
CREATE UNIQUE INDEX "datasets_project_id_name_index" ON "datasets" USING btree ("project_id","name");--> statement-breakpoint
CREATE INDEX "removals_dataset_id_version_index" ON "removals" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE UNIQUE INDEX "episodes_thread_id_from_sequence_index" ON "episodes" USING btree ("thread_id","from_sequence");--> statement-breakpoint
CREATE INDEX "episodes_dataset_id_version_index" ON "episodes" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE INDEX "episodes_dataset_id_ended_at_id_index" ON "episodes" USING btree ("dataset_id","ended_at","id");--> statement-breakpoint
CREATE INDEX "episodes_queue" ON "episodes" USING btree ("dataset_id","created_at","from_sequence") WHERE "episodes"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "episodes_held" ON "episodes" USING btree ("dataset_id") WHERE "episodes"."held_until" is not null;--> statement-breakpoint
CREATE INDEX "episodes_embedding_model_dataset_id_index" ON "episodes" USING btree ("embedding_model","dataset_id");--> statement-breakpoint
CREATE UNIQUE INDEX "entities_dataset_id_normal_name_type_index" ON "entities" USING btree ("dataset_id","normal_name","type");--> statement-breakpoint
CREATE INDEX "entities_dataset_id_version_index" ON "entities" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE INDEX "entities_merged_into_index" ON "entities" USING btree ("merged_into") WHERE "entities"."merged_into" is not null;--> statement-breakpoint
CREATE INDEX "entities_embedding_model_dataset_id_index" ON "entities" USING btree ("embedding_model","dataset_id");--> statement-breakpoint
CREATE INDEX "facts_dataset_id_slot_id_index" ON "facts" USING btree ("dataset_id","slot","id");--> statement-breakpoint
CREATE INDEX "facts_dataset_id_object_key_slot_index" ON "facts" USING btree ("dataset_id","object_key","slot");--> statement-breakpoint
CREATE INDEX "facts_dataset_id_subject_key_id_index" ON "facts" USING btree ("dataset_id","subject_key","id");--> statement-breakpoint
CREATE INDEX "facts_dataset_id_predicate_key_exclusive_index" ON "facts" USING btree ("dataset_id","predicate_key","exclusive");--> statement-breakpoint
CREATE INDEX "facts_dataset_id_version_index" ON "facts" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE INDEX "facts_to_consolidate" ON "facts" USING btree ("dataset_id","id") WHERE not "facts"."consolidated";--> statement-breakpoint
CREATE INDEX "facts_subject_entity_id_index" ON "facts" USING btree ("subject_entity_id") WHERE "facts"."subject_entity_id" is not null;--> statement-breakpoint
CREATE INDEX "facts_object_entity_id_index" ON "facts" USING btree ("object_entity_id") WHERE "facts"."object_entity_id" is not null;--> statement-breakpoint
CREATE INDEX "facts_merged_into_index" ON "facts" USING btree ("merged_into") WHERE "facts"."merged_into" is not null;--> statement-breakpoint
CREATE INDEX "facts_edited_into_index" ON "facts" USING btree ("edited_into") WHERE "facts"."edited_into" is not null;--> statement-breakpoint
CREATE INDEX "facts_embedding_model_dataset_id_index" ON "facts" USING btree ("embedding_model","dataset_id");--> statement-breakpoint
CREATE INDEX "spans_fact_id_index" ON "spans" USING btree ("fact_id");--> statement-breakpoint
CREATE INDEX "spans_dataset_id_valid_at_fact_id_index" ON "spans" USING btree ("dataset_id","valid_at","fact_id");--> statement-breakpoint
CREATE INDEX "spans_superseded_by_index" ON "spans" USING btree ("superseded_by") WHERE "spans"."superseded_by" is not null;--> statement-breakpoint
CREATE INDEX "tellings_fact_id_index" ON "tellings" USING btree ("fact_id");--> statement-breakpoint
CREATE INDEX "tellings_message_id_index" ON "tellings" USING btree ("message_id") WHERE "tellings"."message_id" is not null;--> statement-breakpoint
CREATE INDEX "tellings_episode_id_index" ON "tellings" USING btree ("episode_id") WHERE "tellings"."episode_id" is not null;--> statement-breakpoint
CREATE INDEX "tellings_dataset_id_exclusive_key_index" ON "tellings" USING btree ("dataset_id","exclusive_key") WHERE "tellings"."exclusive_key" is not null and "tellings"."withdrawn_at" is null;--> statement-breakpoint
CREATE INDEX "verdicts_other_fact_id_index" ON "verdicts" USING btree ("other_fact_id");--> statement-breakpoint
CREATE INDEX "sessions_operator_id_index" ON "sessions" USING btree ("operator_id");--> statement-breakpoint
CREATE INDEX "passages_dataset_id_version_index" ON "passages" USING btree ("dataset_id","version");--> statement-breakpoint
CREATE INDEX "passages_message_id_index" ON "passages" USING btree ("message_id");--> statement-breakpoint
CREATE INDEX "passages_embedding_model_dataset_id_index" ON "passages" USING btree ("embedding_model","dataset_id");--> statement-breakpoint
CREATE INDEX "api_keys_project_id_index" ON "api_keys" USING btree ("project_id");--> statement-breakpoint
CREATE INDEX "recalls_dataset_id_created_at_id_index" ON "recalls" USING btree ("dataset_id","created_at","id");--> statement-breakpoint
CREATE INDEX "schedules_dataset_id_index" ON "schedules" USING btree ("dataset_id");--> statement-breakpoint
CREATE INDEX "schedules_waiting" ON "schedules" USING btree ("dataset_id") WHERE "schedules"."waiting" > 0;--> statement-breakpoint
CREATE UNIQUE INDEX "messages_thread_id_sequence_index" ON "messages" USING btree ("thread_id","sequence");--> statement-breakpoint
CREATE INDEX "messages_thread_id_client_id_index" ON "messages" USING btree ("thread_id","client_id") WHERE "messages"."client_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_human_index" ON "messages" USING btree ("thread_id","sequence") WHERE "messages"."is_human";--> statement-breakpoint
CREATE INDEX "messages_thread_id_system_hash_sequence_index" ON "messages" USING btree ("thread_id","system_hash","sequence") WHERE "messages"."system_hash" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "threads_dataset_id_key_index" ON "threads" USING btree ("dataset_id","key");--> statement-breakpoint
CREATE INDEX "model_usage_dataset_id_index" ON "model_usage" USING btree ("dataset_id");