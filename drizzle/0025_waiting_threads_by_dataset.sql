DROP INDEX "schedules_waiting";--> statement-breakpoint
CREATE INDEX "schedules_waiting" ON "schedules" USING btree ("dataset_id") WHERE "schedules"."waiting" <> 0;