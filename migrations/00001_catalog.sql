-- +goose Up
-- A process by name, across all of its versions.
create table process (
    id     int generated always as identity primary key,
    domain text not null,
    name   text not null,
    unique (domain, name)
);
