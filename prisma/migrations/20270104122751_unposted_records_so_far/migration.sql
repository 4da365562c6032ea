INSERT INTO unposted_records (record_id) SELECT id FROM watched_records;
