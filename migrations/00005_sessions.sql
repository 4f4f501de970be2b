-- +goose Up
-- A browser's sign-in, or a link that makes one. It stands for a token, and ends with it.
create table session (
    hash       bytea primary key,
    token_hash bytea not null,
    link       bool not null,
    expires_at timestamptz not null
);
