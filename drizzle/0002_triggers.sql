-- Deletes often arrive by cascade, so a trigger notes them. A dataset that is itself being deleted joins no row.
CREATE FUNCTION note_removals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO removals (dataset_id, version, item_id)
  SELECT datasets.id, datasets.version, removed.id FROM removed JOIN datasets ON datasets.id = removed.dataset_id;
  RETURN NULL;
END
$$;
--> statement-breakpoint
CREATE TRIGGER note_removals AFTER DELETE ON passages
  REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION note_removals();
--> statement-breakpoint
CREATE TRIGGER note_removals AFTER DELETE ON facts
  REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION note_removals();
--> statement-breakpoint
CREATE TRIGGER note_removals AFTER DELETE ON entities
  REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION note_removals();
--> statement-breakpoint
CREATE TRIGGER note_removals AFTER DELETE ON episodes
  REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION note_removals();
