-- The queue's order. Every part ascends, so that one row comparison finds the start of any page.
CREATE INDEX cases_queue_order ON cases ((NOT needs_person), coalesce(deadline, 'infinity'), (-amount), id)
  WHERE closed_at IS NULL;
