-- +goose Up
-- What the cluster did lately. Each node adds to a row; a domain that did nothing has none.
create table history (
    at        timestamptz not null, -- when its ten seconds began
    domain    text not null,
    accepted  bigint not null,
    completed bigint not null,
    faulted   bigint not null,
    backlog   bigint not null,
    threads   int not null, -- the most that were in use on one node
    primary key (at, domain)
);

create table lost_node (
    at   timestamptz not null default now(),
    name text not null
);
