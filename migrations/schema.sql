CREATE TABLE access_snapshots (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	at INTEGER NOT NULL,
	snapshot BLOB NOT NULL
);
CREATE TABLE advisories (
	id VARCHAR NOT NULL,
	value TEXT NOT NULL,
	CONSTRAINT pk_advisories PRIMARY KEY (id)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE answers (
	ecosystem TEXT NOT NULL,
	name VARCHAR NOT NULL,
	version VARCHAR NOT NULL,
	checked_at INTEGER NOT NULL,
	advisory_ids TEXT NOT NULL,
	CONSTRAINT pk_answers PRIMARY KEY (ecosystem, name, version)
)
 WITHOUT ROWID;
CREATE TABLE broken_files (
	path VARCHAR NOT NULL,
	since INTEGER NOT NULL,
	error VARCHAR NOT NULL,
	CONSTRAINT pk_broken_files PRIMARY KEY (path)
);
CREATE TABLE changed_tools (
	name VARCHAR NOT NULL,
	version_id INTEGER NOT NULL, severity TEXT,
	CONSTRAINT pk_changed_tools PRIMARY KEY (name, version_id),
	CONSTRAINT fk_changed_tools_version_id FOREIGN KEY(version_id) REFERENCES versions (id) ON DELETE CASCADE
)
 WITHOUT ROWID;
CREATE TABLE codes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	digest BLOB NOT NULL,
	runtime VARCHAR NOT NULL
);
CREATE TABLE components (
	code_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	package_id INTEGER NOT NULL,
	parent INTEGER,
	CONSTRAINT pk_components PRIMARY KEY (code_id, position),
	CONSTRAINT fk_components_code_id FOREIGN KEY(code_id) REFERENCES codes (id) ON DELETE CASCADE,
	CONSTRAINT fk_components_package_id FOREIGN KEY(package_id) REFERENCES packages (id)
)
 WITHOUT ROWID;
CREATE TABLE definitions (
	id INTEGER NOT NULL,
	digest BLOB NOT NULL,
	name VARCHAR NOT NULL,
	tokens INTEGER NOT NULL,
	search_text VARCHAR NOT NULL,
	raw VARCHAR NOT NULL,
	CONSTRAINT pk_definitions PRIMARY KEY (id)
);
CREATE TABLE dismissals (
	finding_id VARCHAR NOT NULL,
	reason VARCHAR NOT NULL,
	server_names TEXT NOT NULL,
	at INTEGER NOT NULL,
	CONSTRAINT pk_dismissals PRIMARY KEY (finding_id)
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	at INTEGER NOT NULL,
	kind TEXT NOT NULL,
	server_key INTEGER,
	scan_id INTEGER,
	severity TEXT,
	summary VARCHAR NOT NULL,
	version INTEGER,
	path VARCHAR,
	unreviewed BOOLEAN NOT NULL, details TEXT, reviewed_at INTEGER, reviewed_by TEXT,
	CONSTRAINT fk_events_scan_id FOREIGN KEY(scan_id) REFERENCES scans (id),
	CONSTRAINT fk_events_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE exports (
	channel TEXT NOT NULL,
	last_event_id INTEGER NOT NULL,
	inventory_at INTEGER,
	CONSTRAINT pk_exports PRIMARY KEY (channel)
);
CREATE TABLE flags (
	name TEXT NOT NULL,
	since INTEGER NOT NULL,
	CONSTRAINT pk_flags PRIMARY KEY (name)
);
CREATE TABLE handshakes (
	id INTEGER NOT NULL,
	value TEXT NOT NULL,
	CONSTRAINT pk_handshakes PRIMARY KEY (id)
);
CREATE TABLE installed (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	server_key INTEGER NOT NULL,
	code_id INTEGER,
	first_seen INTEGER NOT NULL,
	last_seen INTEGER NOT NULL,
	after_downtime BOOLEAN NOT NULL,
	CONSTRAINT fk_installed_code_id FOREIGN KEY(code_id) REFERENCES codes (id),
	CONSTRAINT fk_installed_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE malware_reports (
	server_key INTEGER NOT NULL,
	package_id INTEGER NOT NULL,
	CONSTRAINT pk_malware_reports PRIMARY KEY (server_key, package_id),
	CONSTRAINT fk_malware_reports_package_id FOREIGN KEY(package_id) REFERENCES packages (id) ON DELETE CASCADE,
	CONSTRAINT fk_malware_reports_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE notices (
	id INTEGER NOT NULL,
	scan_id INTEGER NOT NULL,
	server_key INTEGER,
	kind TEXT NOT NULL,
	severity TEXT,
	summary VARCHAR NOT NULL,
	version INTEGER,
	CONSTRAINT pk_notices PRIMARY KEY (id),
	CONSTRAINT fk_notices_scan_id FOREIGN KEY(scan_id) REFERENCES scans (id) ON DELETE CASCADE,
	CONSTRAINT fk_notices_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	channel VARCHAR NOT NULL,
	alert TEXT NOT NULL,
	created_at INTEGER NOT NULL,
	due_at INTEGER NOT NULL,
	attempts INTEGER NOT NULL,
	error VARCHAR
);
CREATE TABLE packages (
	id INTEGER NOT NULL,
	ecosystem TEXT NOT NULL,
	name VARCHAR NOT NULL,
	version VARCHAR NOT NULL,
	integrity VARCHAR,
	published BOOLEAN NOT NULL,
	CONSTRAINT pk_packages PRIMARY KEY (id)
);
CREATE TABLE probes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	server_key INTEGER NOT NULL,
	scan_id INTEGER NOT NULL,
	at INTEGER NOT NULL,
	status TEXT NOT NULL,
	duration_ms INTEGER NOT NULL,
	handshake_id INTEGER,
	changed BOOLEAN NOT NULL,
	routine BOOLEAN NOT NULL,
	error VARCHAR,
	CONSTRAINT fk_probes_scan_id FOREIGN KEY(scan_id) REFERENCES scans (id),
	CONSTRAINT fk_probes_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE revisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	server_key INTEGER NOT NULL,
	at INTEGER NOT NULL,
	present BOOLEAN NOT NULL,
	away BOOLEAN NOT NULL,
	disabled BOOLEAN NOT NULL,
	source_path VARCHAR NOT NULL,
	summary TEXT NOT NULL,
	digests TEXT NOT NULL,
	CONSTRAINT fk_revisions_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE roots (
	id INTEGER NOT NULL,
	kind VARCHAR NOT NULL,
	path BLOB NOT NULL,
	CONSTRAINT pk_roots PRIMARY KEY (id)
);
CREATE TABLE scans (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	"trigger" TEXT NOT NULL,
	started_at INTEGER NOT NULL,
	finished_at INTEGER,
	interrupted BOOLEAN NOT NULL
);
CREATE VIRTUAL TABLE search_index USING fts5(name, description, parameters, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE servers (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	id VARCHAR NOT NULL,
	name VARCHAR NOT NULL,
	client VARCHAR NOT NULL,
	family VARCHAR NOT NULL,
	scope TEXT NOT NULL,
	project_path VARCHAR,
	present BOOLEAN NOT NULL,
	revision_id INTEGER,
	version_id INTEGER,
	standing TEXT NOT NULL,
	health TEXT,
	client_view TEXT,
	chosen_mode TEXT,
	trusted_digest VARCHAR, mute TEXT, block TEXT,
	CONSTRAINT uq_servers_id UNIQUE (id)
);
CREATE TABLE sources (
	source VARCHAR NOT NULL,
	code_id INTEGER NOT NULL,
	CONSTRAINT pk_sources PRIMARY KEY (source),
	CONSTRAINT fk_sources_code_id FOREIGN KEY(code_id) REFERENCES codes (id) ON DELETE CASCADE
);
CREATE TABLE statuses (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	server_key INTEGER NOT NULL,
	at INTEGER NOT NULL,
	listed_at INTEGER,
	state TEXT NOT NULL,
	CONSTRAINT fk_statuses_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE
);
CREATE TABLE surface_tools (
	surface_id INTEGER NOT NULL,
	position INTEGER NOT NULL,
	definition_id INTEGER NOT NULL, subject TEXT DEFAULT 'tool' NOT NULL,
	CONSTRAINT pk_surface_tools PRIMARY KEY (surface_id, position),
	CONSTRAINT fk_surface_tools_definition_id FOREIGN KEY(definition_id) REFERENCES definitions (id),
	CONSTRAINT fk_surface_tools_surface_id FOREIGN KEY(surface_id) REFERENCES surfaces (id) ON DELETE CASCADE
)
 WITHOUT ROWID;
CREATE TABLE surfaces (
	id INTEGER NOT NULL,
	digest BLOB NOT NULL,
	fingerprint VARCHAR NOT NULL,
	tool_count INTEGER NOT NULL,
	tokens INTEGER NOT NULL,
	instructions VARCHAR,
	CONSTRAINT pk_surfaces PRIMARY KEY (id)
);
CREATE TABLE versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	server_key INTEGER NOT NULL,
	number INTEGER NOT NULL,
	surface_id INTEGER NOT NULL,
	first_seen INTEGER NOT NULL,
	last_seen INTEGER NOT NULL,
	cause TEXT NOT NULL,
	severity TEXT,
	summary VARCHAR NOT NULL,
	config_fields TEXT NOT NULL,
	same_as INTEGER,
	unreviewed BOOLEAN NOT NULL,
	revision_id INTEGER NOT NULL,
	last_revision_id INTEGER NOT NULL,
	handshake_id INTEGER NOT NULL,
	last_handshake_id INTEGER NOT NULL,
	access_id INTEGER, code_id INTEGER, last_code_id INTEGER, circumstances TEXT, alerted BOOLEAN DEFAULT '0' NOT NULL, left_unaccepted BOOLEAN DEFAULT '0' NOT NULL, reviewed_at INTEGER, reviewed_by TEXT,
	CONSTRAINT fk_versions_server_key FOREIGN KEY(server_key) REFERENCES servers ("key") ON DELETE CASCADE,
	CONSTRAINT fk_versions_surface_id FOREIGN KEY(surface_id) REFERENCES surfaces (id)
);
CREATE INDEX ix_changed_tools_version_id ON changed_tools (version_id);
CREATE UNIQUE INDEX ix_codes_digest ON codes (digest);
CREATE INDEX ix_components_package_id ON components (package_id);
CREATE UNIQUE INDEX ix_definitions_digest ON definitions (digest);
CREATE INDEX ix_events_scan_id ON events (scan_id);
CREATE INDEX ix_events_server_key ON events (server_key);
CREATE INDEX ix_events_unreviewed ON events (unreviewed);
CREATE UNIQUE INDEX ix_handshakes_value ON handshakes (value);
CREATE INDEX ix_installed_code_id ON installed (code_id);
CREATE INDEX ix_installed_server_key ON installed (server_key);
CREATE INDEX ix_notices_server_key ON notices (server_key);
CREATE INDEX ix_packages_name ON packages (name);
CREATE INDEX ix_probes_scan_id ON probes (scan_id);
CREATE INDEX ix_probes_server_key ON probes (server_key);
CREATE INDEX ix_probes_server_key_at ON probes (server_key, at);
CREATE INDEX ix_revisions_server_key ON revisions (server_key);
CREATE INDEX ix_statuses_server_key ON statuses (server_key);
CREATE INDEX ix_surface_tools_definition_id ON surface_tools (definition_id);
CREATE UNIQUE INDEX ix_surfaces_digest ON surfaces (digest);
CREATE INDEX ix_surfaces_fingerprint ON surfaces (fingerprint);
CREATE INDEX ix_versions_server_key ON versions (server_key);
CREATE UNIQUE INDEX ix_versions_server_key_number ON versions (server_key, number);
CREATE INDEX ix_versions_surface_id ON versions (surface_id);
CREATE INDEX ix_versions_unreviewed ON versions (unreviewed);
CREATE TRIGGER search_index_delete AFTER DELETE ON definitions BEGIN INSERT INTO search_index (search_index, rowid, name, description, parameters) VALUES ('delete', old.id, substr(old.search_text, 1, instr(old.search_text, char(10))), substr(substr(old.search_text, instr(old.search_text, char(10)) + 1), 1, instr(substr(old.search_text, instr(old.search_text, char(10)) + 1), char(10))), substr(substr(old.search_text, instr(old.search_text, char(10)) + 1), instr(substr(old.search_text, instr(old.search_text, char(10)) + 1), char(10)) + 1)); END;
CREATE TRIGGER search_index_insert AFTER INSERT ON definitions BEGIN INSERT INTO search_index (rowid, name, description, parameters) VALUES (new.id, substr(new.search_text, 1, instr(new.search_text, char(10))), substr(substr(new.search_text, instr(new.search_text, char(10)) + 1), 1, instr(substr(new.search_text, instr(new.search_text, char(10)) + 1), char(10))), substr(substr(new.search_text, instr(new.search_text, char(10)) + 1), instr(substr(new.search_text, instr(new.search_text, char(10)) + 1), char(10)) + 1)); END;
CREATE TRIGGER search_index_update AFTER UPDATE OF search_text ON definitions BEGIN INSERT INTO search_index (search_index, rowid, name, description, parameters) VALUES ('delete', old.id, substr(old.search_text, 1, instr(old.search_text, char(10))), substr(substr(old.search_text, instr(old.search_text, char(10)) + 1), 1, instr(substr(old.search_text, instr(old.search_text, char(10)) + 1), char(10))), substr(substr(old.search_text, instr(old.search_text, char(10)) + 1), instr(substr(old.search_text, instr(old.search_text, char(10)) + 1), char(10)) + 1));INSERT INTO search_index (rowid, name, description, parameters) VALUES (new.id, substr(new.search_text, 1, instr(new.search_text, char(10))), substr(substr(new.search_text, instr(new.search_text, char(10)) + 1), 1, instr(substr(new.search_text, instr(new.search_text, char(10)) + 1), char(10))), substr(substr(new.search_text, instr(new.search_text, char(10)) + 1), instr(substr(new.search_text, instr(new.search_text, char(10)) + 1), char(10)) + 1)); END;
INSERT INTO alembic_version VALUES ('0007');
