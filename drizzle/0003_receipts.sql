CREATE TABLE "receipts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"dataset_id" uuid NOT NULL,
	"digest" text NOT NULL,
	"sequence" integer
);
--> statement-breakpoint
ALTER TABLE "receipts" ADD CONSTRAINT "receipts_dataset_id_datasets_id_fk" FOREIGN KEY ("dataset_id") REFERENCES "public"."datasets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "receipts_dataset_id_digest_index" ON "receipts" USING btree ("dataset_id","digest");