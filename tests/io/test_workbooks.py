import io
import zipfile
from datetime import datetime, time

import pytest

from airahead.errors import InputError
from airahead.io import workbooks
from airahead.io.options import ReadOptions
from airahead.io.reading import read_data

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(**sheets):
    """The least that makes an .xlsx file. Style 1 is a date's."""

    def cell(value):
        if isinstance(value, datetime):
            return f'<c s="1"><v>{(value - datetime(1899, 12, 30)).total_seconds() / 86400}</v></c>'
        if isinstance(value, time):
            return f'<c s="1"><v>{value.hour / 24}</v></c>'
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    names = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(f'<Relationship Id="{s}" Type="{RELATION}/worksheet" Target="worksheets/{s}.xml"/>' for s in sheets)
    main = f'<Relationship Id="a" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{RELATION}"><sheets>{names}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>'
        )
        for name, rows in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")
    return content.getvalue()


def test_a_sheet_with_a_title_dates_and_times_of_day(save, rows):
    day = datetime(2024, 3, 1)
    sheet = [["Roof, 2024"], [], ["Date", "Time", "PM2.5\n(µg/m³)"], [day, time(7), 1.234], [day, time(13), "2,5"]]
    assert rows(read_data(save(workbook(Data=sheet, Empty=[]), "roof.xlsx"), ReadOptions(encoding="gbk"))) == [
        ("2024-03-01 07:00", "roof", "pm25", 1.234),
        ("2024-03-01 13:00", "roof", "pm25", 2.5),
    ]


def test_several_sheets_are_like_a_folders_files(save, rows):
    def sheet(month, value):
        return [["time", "pm25"], [datetime(2024, month, 1, 1), value]]

    book = workbook(Jan=sheet(1, 5), Feb=sheet(2, 6), Park=sheet(1, 7), About=[["Measured by us"]])
    readings = read_data(save(book, "roof.xlsx"), ReadOptions())
    assert rows(readings, "time", "station") == [
        ("2024-01-01 01:00", "Park"),
        ("2024-01-01 01:00", "roof"),
        ("2024-02-01 01:00", "roof"),
    ]


@pytest.mark.parametrize(("content", "cause"), [(workbook(Empty=[]), "is empty"), (b"\xd0\xcf\x11\xe0" * 9, "damaged")])
def test_what_holds_no_sheet_is_refused(save, content, cause):
    with pytest.raises(InputError, match=rf"roof\.xlsx: .*{cause}"):
        read_data(save(content, "roof.xlsx"), ReadOptions())


def test_dragged_times_and_24_00(save, rows):
    day = datetime(2024, 3, 1)
    dragged = [["time", "pm25"], [datetime(2024, 3, 1, 0, 59, 59, 995_000), 1]]
    assert rows(read_data(save(workbook(Data=dragged), "a.xlsx"), ReadOptions()), "time") == ["2024-03-01 01:00"]
    ending = [["Date", "Time", "pm25"], [day, time(23), 1], [day, datetime(1899, 12, 31), 2]]
    readings = read_data(save(workbook(Data=ending), "b.xlsx"), ReadOptions())
    assert rows(readings, "time") == ["2024-03-01 22:00", "2024-03-01 23:00"]


def test_unnamed_sheets_and_copies_are_one_station(save):
    sheets = {f"Sheet{day}": [["time", "pm25"], [datetime(2024, 3, day), 1]] for day in (1, 2)}
    files = [save(workbook(**sheets), "roof.xlsx"), save("time,pm25\n2024-03-03,1\n", "roof - Copy.csv")]
    assert read_data(files, ReadOptions()).stations == ("roof",)


def test_a_sheet_that_is_loaded_in_parts_is_the_whole_and_logs_nothing(monkeypatch, caplog):
    table = [["time", "pm25", "no2"], *([datetime(2024, 1, 1, at // 60, at % 60), at] for at in range(300))]
    whole = workbooks.sheets_as_text(content := workbook(a=table))
    monkeypatch.setattr(workbooks, "_XLS", content[:4])
    assert workbooks.sheets_as_text(content) == whole
    assert not caplog.records
