CREATE TABLE "forgotten_threads" (
	"id" uuid PRIMARY KEY NOT NULL,
	"project_id" uuid NOT NULL,
	"digest" text NOT NULL,
	"questions" integer NOT NULL,
	"retries" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE "forgotten_threads" ADD CONSTRAINT "forgotten_threads_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "forgotten_threads_project_id_digest_index" ON "forgotten_threads" USING btree ("project_id","digest");