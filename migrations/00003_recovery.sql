-- +goose Up
-- One action on many stuck items. A River job works through them in order, a batch at a time.
create table bulk (
    id           uuid primary key, -- version 7, so it also orders by age
    created_at   timestamptz not null default now(),
    finished_at  timestamptz,
    leased_until timestamptz not null default now(), -- a worker has it until then
    queued_at    timestamptz not null default now(), -- when a River job was last inserted for it
    run          int not null default 0,             -- the fence: each lease adds one
    total        int not null default 0,
    begun        int not null default 0, -- items up to this one may have been acted on
    settled      int not null default 0, -- and those up to this one have their outcomes
    state        text not null default 'running',
    author       text not null,
    domains      text[],                 -- null for all
    request      jsonb not null,
    counts       jsonb not null default '{}' -- of the settled items, by outcome
);
create index bulk_open on bulk (id) where finished_at is null;

create table bulk_item (
    bulk_id uuid not null,
    stamp   bigint not null, -- a message's turn, or when an activity was parked: it changes if the item moves
    n       int not null,
    lane    uuid not null,   -- the items of a lane are acted on in order
    item    text not null,
    outcome text,
    detail  text,
    primary key (bulk_id, n)
);

create table operator_log (
    id          bigint generated always as identity primary key,
    at          timestamptz not null default now(),
    who         text not null,
    action      text not null,
    target      text not null,
    domains     text[], -- null if it concerns the whole cluster
    note        text not null,
    detail      text not null,
    old_payload text not null
);
