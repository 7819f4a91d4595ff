"""Look into the server's database, or put it in a state that would take days to reach."""

from sqlalchemy import NullPool, create_engine, text


def sql(url, statement, **values):
    is_postgres = url.startswith("postgresql:")
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.begin() as connection:
        if is_postgres:
            connection.execute(text("SET search_path TO dbos"))
        result = connection.execute(text(statement), values)
        return [tuple(row) for row in result] if result.returns_rows else None
