"""write_formats.py FILE: writes a workbook whose rows each have a format's name, a value, and that value in that format."""

import sys

import xlsxwriter

NUMBERS = [0, 0.004, 0.5, 1.005, 45.6, 999.995, 1234.5, 1234567.891, -0.75, -1234.5]
# Before March 1900, Excel and LibreOffice count the days differently.
DATES = [367.0, 36526.0, 43586.999, 45352.6, 45657.04201388889]
BUILT_IN_DATES = [*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)]
BUILT_IN_NUMBERS = [*range(14), *range(37, 45), 48, 49]
CUSTOM_NUMBERS = r"""
.0 | .00 | #.00 | #.## | .0% | $.00 | 0.0 | 0.000 | 00000 | #,### | #,##0.0 | #,##0, | 0.0,,"M" | 0.0‰ | 0.0E+0
##0.00E+00 | 0.00e-00 | # ?/? | # ??/?? | # ???/??? | # ?/4 | # ??/100 | ?/? | 000-00-0000 | (000) 000-0000
+0.0;-0.0;0 | 0.0;(0.0);"nil" | 0;"▲"0 | 0.00;[Red]-0.00 | 0.00;[Red]0.00 | #,##0.00_);[Red]\(#,##0.00\)
[>=1000000]0.0,,"M";[>=1000]0.0,"K";0 | [<1]0.00%;0.0 | "$"#,##0.00 | [$€-407] #,##0.00 | #,##0.00 [$€-1]
[$£-809]#,##0 | "¥"#,##0.00;"¥"\-#,##0.00 | [$¥-804]#,##0.00 | [$¥-411]#,##0;[$¥-411]\-#,##0 | General"元"
_ * #,##0.00_ ;_ * \-#,##0.00_ ;_ * "-"??_ ;_ @_ | 0\.0,"万" | 0"."0000"万元" | #,##0"円" | 0.0" kg"
[DBNum1][$-804]General | [DBNum2][$-804]General | [DBNum2][$-404]General | [DBNum1][$-411]General
"""
CUSTOM_DATES = r"""
yyyy-mm-dd | yyyy/m/d | dd.mm.yyyy | m/d/yy | d mmmm yyyy | mmm d, yyyy | mmmmm | ddd dd mmm | dddd | yyyymmdd
yyyy-mm-dd hh:mm:ss | hh:mm dd/mm/yyyy | h:mm AM/PM m/d/yyyy | hh:mm:ss dd.mm.yyyy | h:mm:ss.00 | h AM/PM | m:ss
[h]:mm | [mm]:ss | [s] | yyyy-mm-dd"T"hh:mm | [$-409]mmmm\ d\,\ yyyy;@ | [$-F800]dddd\,\ mmmm\ dd\,\ yyyy
[$-407]d. mmmm yyyy | [$-40C]dddd d mmmm yyyy | [$-C0A]d "de" mmmm "de" yyyy | yyyy"年"m"月"d"日" | m"月"d"日"
[$-804]aaaa | [$-804]yyyy"年"m"月"d"日" dddd | [DBNum1][$-804]yyyy"年"m"月"d"日" | h"时"mm"分"ss"秒"
[$-804]上午/下午h"时"mm"分" | [$-404]e/m/d | [$-411]ggge"年"m"月"d"日" | [$-411]ge.m.d | [$-411]m/d(aaa)
"""


def codes(text: str) -> list[str]:
    return [code for line in text.strip().splitlines() for code in line.split(" | ")]


with xlsxwriter.Workbook(sys.argv[1]) as workbook:
    sheet = workbook.add_worksheet()
    sheet.write_row(0, 0, ["format", "value", "shown"])
    row = 1
    kinds = [(BUILT_IN_NUMBERS + codes(CUSTOM_NUMBERS), NUMBERS), (BUILT_IN_DATES + codes(CUSTOM_DATES), DATES)]
    for formats, values in kinds:
        for code in formats:
            style = workbook.add_format({"num_format": code})
            for value in values:
                sheet.write_string(row, 0, f"built-in {code}" if isinstance(code, int) else code)
                sheet.write_string(row, 1, repr(value))
                sheet.write_number(row, 2, value, style)
                row += 1
