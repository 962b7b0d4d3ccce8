import pytest

from ruleduck.privacy.passwords import without_password


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann:hunter2@host/shop",
        "postgresql://ann:x@hunter2@host/shop",
        "postgresql://ann@firm:hunter2@host/shop",
        "postgresql://host/shop?password=hunter2&sslmode=require",
        "mssql+pyodbc:///?odbc_connect=PWD%3Dhunter2",
        "jdbc:postgresql://ann:hunter2@host/shop",
        "sc://host/;authorization=hunter2",
        r"postgresql:\ann:hunter2@host\shop",
        "host=db PWD=hunter2",
        "got unexpected extra argument (mysql://ann:hunter2@host)",
    ],
)
def test_no_password_is_left(text):
    assert "hunter2" not in without_password(text)


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann@host:5432/shop?sslmode=require",
        "abfss://container@account.example/sales",
        "s3a://bucket/week?/key=1/*.parquet",
        "s3a://bucket/at=10:00/ann@home.csv",
        r"C:\exports\ann@home.csv",
        "local[2]",
    ],
)
def test_an_address_without_one_stays_as_it_is(text):
    assert without_password(text) == text
