from exactdelina.dice import packing


def test_signed_coefficients_may_fill_their_width():
    values = [-128, 127, 0, -1, 100]
    number = sum(value << 8 * place for place, value in enumerate(values))
    assert packing.coefficients(number, 8, len(values)) == values
