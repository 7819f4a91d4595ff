"""Our own tables, which stand beside those of DBOS. Nothing that users see is kept here."""

from sqlalchemy import BigInteger, Column, Double, Integer, MetaData, Table, Text, text

FORMAT = 1
"""Raise it only for a change that an older release would misread. A new table is no such change."""

# DBOS's schema on PostgreSQL, so that one grant covers everything. SQLite has none.
SCHEMA = "dbos"
OURS = MetaData(schema=SCHEMA)

state = Table(
    "skipwarden_state",
    OURS,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
leases = Table(
    "skipwarden_leases",
    OURS,
    Column("replica", Text, primary_key=True),
    Column("address", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
missed_deliveries = Table(
    "skipwarden_missed_deliveries",
    OURS,
    Column("guid", Text, primary_key=True),
    Column("id", BigInteger, nullable=False),
    Column("requests", Integer, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("stored_at", Double, nullable=False),
)
reported_findings = Table(
    "skipwarden_reported_findings",
    OURS,
    Column("pull", Text, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("rule", Text, nullable=False),
    Column("path", Text),
    Column("stored_at", Double, nullable=False, index=True),
)
counted_pulls = Table(
    "skipwarden_counted_pulls",
    OURS,
    Column("pull", Text, primary_key=True),
    Column("stored_at", Double, nullable=False, index=True),
)
finding_totals = Table(
    "skipwarden_fates",
    OURS,
    Column("rule", Text, primary_key=True),
    Column("fate", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

# DBOS's table. Its API cannot count workflows, find them by partition, or recover just one.
workflows = Table(
    "workflow_status",
    MetaData(schema=SCHEMA),
    Column("workflow_uuid", Text),
    Column("status", Text),
    Column("executor_id", Text),
    Column("owner_xid", Text),
    Column("queue_name", Text),
    Column("queue_partition_key", Text),
    Column("recovery_attempts", BigInteger),
    Column("created_at", BigInteger),
    Column("completed_at", BigInteger),
    Column("delay_until_epoch_ms", BigInteger),
)
# Spelt as DBOS's two partial indexes are, or SQLite would read the whole table.
IN_FLIGHT, DELAYED = text("status IN ('ENQUEUED', 'PENDING')"), text("status = 'DELAYED'")
