-- Search matches any part of a name or an address through a trigram index.
CREATE EXTENSION IF NOT EXISTS pg_trgm;
