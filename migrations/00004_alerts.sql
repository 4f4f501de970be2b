-- +goose Up

-- Alerts as they are raised. Commits only add rows, so they never wait for one another here.
create table alert (
    id    bigint generated always as identity primary key,
    cause uuid   not null,
    count bigint not null,
    first json   not null
);

-- A cause that has been told of lately, with what has come since. Only the folder writes here.
create table alert_window (
    cause     uuid primary key,
    closes_at timestamptz not null,
    count     bigint      not null,
    first     json        not null
);

-- The least that each domain's recovery list has held since the last alert about it.
create table alert_level (
    domain text primary key,
    items  bigint not null
);
