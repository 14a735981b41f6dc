-- Made in the chosen schema by the first instance that finds it missing.

CREATE TABLE kbdb_records (
    layer integer NOT NULL,
    -- COLLECTION/ID. The collation orders by bytes, as the contract asks.
    name text COLLATE "C" NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (layer, name)
);

-- Tells readers what changed, and a writer whether the commit whose answer it lost has landed.
CREATE TABLE kbdb_commits (
    layer integer NOT NULL,
    version bigint NOT NULL,
    -- Random. A version alone would repeat after the server is restored from a backup.
    id bytea NOT NULL UNIQUE,
    -- What it changed: COLLECTION/ and the first two characters of an id.
    shards text[] NOT NULL,
    PRIMARY KEY (layer, version)
);

-- The names under each prefix, with the prefix's place in the list. `~` sorts after every id.
CREATE FUNCTION kbdb_scan(of_layer integer, prefixes text[])
RETURNS TABLE (place bigint, names text[]) LANGUAGE sql STABLE AS $$
    SELECT place, ARRAY(
        SELECT name FROM kbdb_records
        WHERE layer = of_layer AND name >= prefix AND name < prefix || '~'
        ORDER BY name
    )
    FROM unnest(prefixes) WITH ORDINALITY AS asked (prefix, place)
$$;

-- Applies a batch, unless the names under `expected_prefixes` differ from `expected_names`, which
-- holds those of each prefix joined by spaces. It is one statement, so a client that stalls or dies
-- never keeps the lock.
CREATE FUNCTION kbdb_commit(
    of_layer integer, commit_id bytea, expected_prefixes text[], expected_names text[],
    put_names text[], put_bytes bytea[], deleted_names text[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    written text[];
    removed text[];
    next_version bigint;
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    -- Writers take turns, so versions become visible in their order. Readers do not wait.
    LOCK TABLE kbdb_commits IN SHARE ROW EXCLUSIVE MODE;
    IF EXISTS (SELECT FROM kbdb_commits WHERE id = commit_id) THEN
        RETURN true;
    END IF;
    IF EXISTS (
        SELECT FROM kbdb_scan(of_layer, expected_prefixes)
        WHERE array_to_string(names, ' ') <> expected_names[place]
    ) THEN
        RETURN false;
    END IF;

    WITH changed AS (
        INSERT INTO kbdb_records AS present
        SELECT of_layer, * FROM unnest(put_names, put_bytes)
        ON CONFLICT (layer, name) DO UPDATE SET bytes = excluded.bytes
        WHERE present.bytes <> excluded.bytes
        RETURNING name
    ) SELECT array_agg(name) INTO written FROM changed;
    WITH changed AS (
        DELETE FROM kbdb_records WHERE layer = of_layer AND name = ANY (deleted_names)
        RETURNING name
    ) SELECT array_agg(name) INTO removed FROM changed;

    SELECT coalesce(max(version), 0) + 1 INTO next_version FROM kbdb_commits WHERE layer = of_layer;
    INSERT INTO kbdb_commits VALUES (of_layer, next_version, commit_id, ARRAY(
        SELECT DISTINCT left(name, strpos(name, '/') + 2) FROM unnest(written || removed) AS name
    ));
    -- A reader that is further behind lists everything.
    DELETE FROM kbdb_commits WHERE layer = of_layer AND version = next_version - 100000;
    RETURN true;
END
$$;
