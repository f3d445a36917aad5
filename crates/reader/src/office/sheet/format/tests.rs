use super::*;

/// 2024-03-05 at 14:07:09.25, which was a Tuesday.
const MOMENT: f64 = 45356.0 + 50_829.25 / 86_400.0;

#[track_caller]
fn check(cases: &[(&str, f64, &str)]) {
    for (code, value, shown) in cases {
        let written = NumberFormat::parse(code).number(*value, false);
        assert_eq!(written.trim(), *shown, "{value} as {code}");
    }
}

#[test]
fn no_digit_before_the_point_is_lost() {
    check(&[
        (".0", 45.6, "45.6"),
        ("$.00", 1234.5, "$1234.50"),
        (".0%", 12.5, "1250.0%"),
        ("#.##", 0.5, ".5"),
        ("000-0000", 123_456_789.0, "12345-6789"),
        ("0", 1_234_567_890_123_451.0, "1234567890123451"),
    ]);
}

#[test]
fn a_number_is_rounded_scaled_and_grouped_in_decimal() {
    check(&[
        ("0.00", 1.005, "1.01"),
        ("#,##0", 999_999.5, "1,000,000"),
        ("0.0,,\" M\"", 12_345_678.0, "12.3 M"),
        ("0\\.0,\"万\"", 123_456.0, "12.3万"),
        ("0.00E+00", 99_999.0, "1.00E+05"),
        ("##0.0E+0", 0.000_123_4, "123.4E-6"),
        ("# ?/?", 2.75, "2 3/4"),
        ("# ??/16", 0.5, "8/16"),
        ("?/?", 2.5, "5/2"),
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 1.5e-17, "1.5E-17"),
        ("General\" kg\"", -2.5, "-2.5 kg"),
    ]);
}

#[test]
fn a_negative_number_never_reads_as_a_positive_one() {
    check(&[
        ("0.0;[Red]0.0", -3.0, "-3.0"),
        ("0.0_);[Red](0.0)", -3.0, "(3.0)"),
        ("0.0;▲0.0", -3.0, "▲3.0"),
        ("[>=1000]0,\"K\";0", -5.0, "-5"),
        ("[$€-407]0.0", -3.0, "-€3.0"),
        ("0.00", -0.001, "0.00"),
        ("[h]:mm", -1.5, "-36:00"),
        ("yyyy-mm-dd", -3.0, "-3"),
    ]);
}

#[test]
fn a_value_that_its_format_hides_is_given_unless_it_is_zero() {
    check(&[(";;;", 7.5, "7.5"), ("0;-0;", 0.0, "")]);
    assert!(NumberFormat::parse(";;;").hides(7.5));
}

#[test]
fn the_month_and_the_minutes_are_told_apart() {
    check(&[
        ("hh:mm mm/dd/yyyy", MOMENT, "14:07 03/05/2024"),
        ("h:mm:ss mm.dd", MOMENT, "14:07:09 03.05"),
        ("mm:ss.00", MOMENT, "07:09.25"),
        ("d-mmm-yy h AM/PM", MOMENT, "5-Mar-24 2 PM"),
        ("[mm]:ss", 0.5, "720:00"),
        ("yyyy-mm-dd hh:mm:ss", 45_356.999_999, "2024-03-06 00:00:00"),
        ("yyyy-mm-dd", 60.0, "1900-02-29"),
    ]);
    assert_eq!(NumberFormat::built_in(14).number(0.0, true), "1904-01-01");
}

#[test]
fn east_asian_formats_have_their_own_words_and_numerals() {
    check(&[
        (
            "yyyy\"年\"m\"月\"d\"日\" aaaa",
            MOMENT,
            "2024年3月5日 星期二",
        ),
        (
            "[DBNum1][$-804]yyyy\"年\"m\"月\"d\"日\"",
            45646.0,
            "二〇二四年十二月二十日",
        ),
        ("上午/下午h\"时\"mm\"分\"", MOMENT, "下午2时07分"),
        ("[DBNum2][$-804]General", 10_203.5, "壹万零贰佰零叁.伍"),
        (
            "[$-411]ggge\"年\"m\"月\"d\"日\"(aaa)",
            MOMENT,
            "令和6年3月5日(火)",
        ),
        ("[$-404]e/m/d", MOMENT, "113/3/5"),
        ("[$-407]d. mmmm", MOMENT, "5. März"),
    ]);
    assert_eq!(
        NumberFormat::built_in(57).number(45356.0, false),
        "2024-03-05"
    );
}
