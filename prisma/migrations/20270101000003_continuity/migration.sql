-- PostgreSQL empties an unlogged table whenever it recovers from its log, which is how a restore is noticed.
ALTER TABLE continuity SET UNLOGGED;
