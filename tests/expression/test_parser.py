import random

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.expression import equation, evaluate, parse, parse_in, predictors_named, response_named


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("y=.5x + 4.5", "0.5*x + 4.5"),
        ("y=(1/2)x +4.5", "1/2*x + 4.5"),
        ("y=x – 3", "x - 3"),
        ("y=mx+b", "m*x + b"),
        ("y = a + bx", "a + b*x"),
        ("y=ab^x+c", "a*b^x + c"),
        ("a*e^(b*x)", "a*EXP(b*x)"),
        ("a+b*x+c*x^2+d*x^3+e*x^4", "a + b*x + c*x^2 + d*x^3 + e*x^4"),
        ("Vmax*x/(Km+x)", "Vmax*x/(Km + x)"),
        ("EXP(-x/tau)", "EXP(-x/tau)"),
        ("a*x**2", "a*x^2"),
        ("lambda*x", "lambda*x"),
        ("-x^2", "-(x^2)"),
        ("2^3^x", "2^(3^x)"),
        ("x^-2", "x^(-2)"),
        ("f(x) = ax² + bx + c", "a*x^2 + b*x + c"),
        ("=Ae^(-kx)", "A*EXP(-k*x)"),
        ("N0e^(-kx)", "N0*EXP(-k*x)"),
        ("a(x-h)^2+k", "a*(x - h)^2 + k"),
        ("Asin(2πx/T)", "A*SIN(2*PI()*x/T)"),
        ("a·exp(−b×X)", "a*EXP(-b*x)"),
        ("Power(x; b)", "x^b"),
        ("2e-3x + 2e^x", "0.002*x + 2*EXP(x)"),
        ("a/(1+EXP((x-x0)/dx))", "a/(1 + EXP((x - x0)/dx))"),
        ("a*(x-x1)*(x-x2)", "a*(x - x1)*(x - x2)"),
        ("x^n/(Kd^n+x^n)", "x^n/(Kd^n + x^n)"),
        ("a*[1-EXP(-τ*x)]", "a*(1 - EXP(-τ*x))"),
        ("abx/(1+bx)", "a*b*x/(1 + b*x)"),
        ("Vmaxx/(Km+x)", "Vmax*x/(Km + x)"),
        ("max*x/(m+x)", "max*x/(m + x)"),
        ("Y=mX+b", "m*x + b"),
        ("a*e^(-b*x)+e", "a*EXP(-b*x) + e"),
        ("a*E^(-x/2)+c", "a*EXP(-x/2) + c"),
        ("E^2*x", "E^2*x"),
        ("a√x", "a*SQRT(x)"),
        # R, Desmos, numpy and MATLAB
        ("y ~ a + b*exp(-c*x)", "a + b*EXP(-c*x)"),
        ("y_1 ~ mx_1 + b", "m*x + b"),
        ("y_{1} ~ ax_{1}^{2}", "a*x^2"),
        ("y <- a*pmax(x - k, 0)", "a*MAX(x - k, 0)"),
        ("a*np.exp(-b*x) + numpy.log(x) + math.pi", "a*EXP(-b*x) + LN(x) + PI()"),
        ("np.where(x >= k, np.arctan(x), scipy.special.erf(x))", "IF(x >= k, ATAN(x), ERF(x))"),
        ("y = a.*x.^2 + b./x + 2.^x;", "a*x^2 + b/x + 2^x"),
        ("@(p, x) p(1)*x", "p1*x"),
        ("lambda x, a, b: a*x**b", "a*x^b"),
        ("s = ut + ½at²", "u*x + 0.5*a*x^2"),
        ("SIN(wt*2*t)", "SIN(wt*2*x)"),
        ("f(p) = Cp*EXP(-k*p)", "Cp*EXP(-k*x)"),
        ("p(1)*x + p(2)", "p1*x + p2"),
        ("p[0]*np.exp(p[1]*x)", "p0*EXP(p1*x)"),
        # Variables by other names
        ("E(V) = E0 + B*(V - V0)^2", "E0 + B*(x - V0)^2"),
        ("f(u, a, b) = au + b", "a*x + b"),
        ("N(s) = N0e^(-ks)", "N0*EXP(-k*x)"),
        ("Height (m) = m*t + b", "m*x + b"),
        ("h(m) = m*x + b", "m*x + b"),
        ("s = ut + 0.5*a*t^2", "u*x + 0.5*a*x^2"),
        ("s = Ut + 0.5at²", "U*x + 0.5*a*x^2"),
        ("A*e^(-kt)*sin(w*t + p)", "A*EXP(-k*x)*SIN(w*x + p)"),
        ("a/(1 + EXP((t - t0)/dt)) + b*EXP(-t/t2)", "a/(1 + EXP((x - t0)/dt)) + b*EXP(-x/t2)"),
        ("[Cost/kg] = a*x", "a*x"),
        ("Rate (1/s) = a*x", "a*x"),
        ("Abs = a*x", "a*x"),
        # Breaks, and functions' names as parameters
        ("min + (max - min)*x^power*sign", "min + (max - min)*x^power*sign"),
        ("max*min(x, min)", "max*MIN(x, min)"),
        ("MAX(a, b*x, c)", "MAX(MAX(a, b*x), c)"),
        ("if(x ≤ k; a; b)", "IF(x <= k, a, b)"),
        ("IF(x<-1,a,b)", "IF(x < -1, a, b)"),
        ("a*(x > k)", "a*IF(x > k, 1, 0)"),
        ("IF(a < x < b, c, d)", "IF(a < x, IF(x < b, c, d), d)"),
        ("IF(AND(x > a, x < b), c, d)", "IF(x > a, IF(x < b, c, d), d)"),
        ("IF(OR(x < a, x > b), c, d)", "IF(x < a, c, IF(x > b, c, d))"),
        ("a*asin(x/b) + ACOS(x) + Acos(x)", "a*ASIN(x/b) + ACOS(x) + A*COS(x)"),
    ],
)
def test_spellings(typed, meant):
    assert equation(parse(typed)) == meant
    assert parse(meant) == parse(typed)


@pytest.mark.parametrize(
    ("typed", "headers", "meant"),
    [
        ("a*Water volume + b", ["Water volume"], "a*x + b"),
        ("a*EXP(-k*time)", ["Time (s)"], "a*EXP(-k*x)"),
        ("Ae^(-kt)", ["t"], "A*EXP(-k*x)"),
        ("Bmax*d/(Kd+d)", ["d"], "Bmax*x/(Kd + x)"),
        ("Bmax*d^n/(Kd^n + d^n)", ["d"], "Bmax*x^n/(Kd^n + x^n)"),
        ("mu*s/(ks*(1 + c) + s)", ["s"], "mu*x/(ks*(1 + c) + x)"),
        ("V*S/(Km + S) + b*m", ["S", "m"], "V*S/(Km + S) + b*m"),
        ("aT + b*T^2", ["T"], "a*x + b*x^2"),
        ("Vmax*[S]/(Km + [S])", ["[S] (mM)"], "Vmax*x/(Km + x)"),
        ("a*ABS(Abs - b)", ["Abs"], "a*ABS(x - b)"),
        ("z(u, v) = a*u*v", ["area", "age"], "a*area*age"),
        ("a*b^x+c", ["c"], "a*b^x + c"),
        ("b1x1 + b2x2", ["area", "age"], "b1*area + b2*age"),
        ("a*[1-2] + b*AGE", ["1-2", "age"], "a*[1-2] + b*age"),
        ("a*x1 + b*x2", ["x2", "x1"], "a*x1 + b*x2"),
        ("V = E - Ir", ["I"], "E - x*r"),
        ("F = ma", ["m"], "x*a"),
        ("Vi + a*t", ["V"], "Vi + a*x"),
        ("β0 + β1wt + β2hp", ["wt", "hp"], "β0 + β1*wt + β2*hp"),
        ("b1wt*wt + b0", ["wt"], "b1wt*x + b0"),
        ("Vmax*S/(Km + S)", ["[S] (mM)"], "Vmax*x/(Km + x)"),
        ("a*`Floor area` + b*Floor.area^2", ["Floor area"], "a*x + b*x^2"),
        ("[0]*exp(-[1]*x)", ["t"], "p0*EXP(-p1*x)"),
        ("a*(Time - lagTime)", ["Time"], "a*(x - lagTime)"),
        ("offset + to + a*t^2", ["t"], "offset + to + a*x^2"),
        ("Tc + a*T^2", ["T"], "Tc + a*x^2"),
    ],
)
def test_headers_are_predictors(typed, headers, meant):
    assert equation(parse(typed, headers)) == meant


@pytest.mark.parametrize(
    ("typed", "header", "product"),
    [
        ("VmaxS/(Km + S)", "S", "Vmax*S"),
        ("q*b*Ce/(1 + bCe)", "Ce", "b*Ce"),
        ("vit + 0.5at^2", "t", "vi*t"),
        ("IV + I^2*R", "I", "I*V"),
    ],
)
def test_a_word_that_may_hide_a_predictor_is_refused_with_both_spellings(typed, header, product):
    word, name = product.replace("*", ""), product.replace("*", "_")
    with pytest.raises(LsqError) as refused:
        parse(typed, [header])
    assert f"write {product} for a product, or {name} for one" in str(refused.value)
    assert product.replace(header, "x") in equation(parse(typed.replace(word, product), [header]))
    assert name in equation(parse(typed.replace(word, name), [header]))


def test_a_parameter_named_after_y_does_not_make_it_a_predictor():
    assert predictors_named("maxRate*(1 - EXP(-k*Dose))", ["Temp", "Dose", "Rate"]) == ("Dose",)


@pytest.mark.parametrize("left", ["Sale_price", "Sale.price", "`Sale price`"])
def test_y_is_found_as_r_and_python_spell_it(left):
    assert response_named(f"{left} ~ Age", ["Sale price", "Age"]) == "Sale price"


@pytest.mark.parametrize(
    ("typed", "named"),
    [("a*age + b*area", ("area", "age")), ("price = a*age", ("age",)), ("a*x+age", ()), ("line", ()), ("a$", ())],
)
def test_predictors_named(typed, named):
    assert predictors_named(typed, ["area", "age", "line", "price"]) == named


@pytest.mark.parametrize(
    ("typed", "mentions"),
    [
        ("a*LOG(x)", ["LN", "LOG10", "character 3"]),
        ("a*(x+b", ["close", "character 3"]),
        ("a*x+b)", ["never opened", "character 6"]),
        ("a*x+", ["its end"]),
        ("a*x$b", ["'$'", "character 4"]),
        ("0,5*x", ["point"]),
        ("1/2x", ["(1/2)x"]),
        ("e^2x", ["e^(2x)"]),
        ("a*EXPP(x)", ["EXP"]),
        ("y=-0.5x2+3x+1", ["x^2"]),
        ("a*asinh(x/b)", ["no function asinh"]),
        ("lg(x)+b", ["no function lg"]),
        ("asin(bx) + c", ["ASIN(", "a*SIN("]),
        ("y = 0.5gt2", ["t^2"]),
        ("u*t + 4.9t2", ["t^2"]),
        ("a*x + sinx", ["SIN(x)"]),
        ("a*sin^2(x)", ["SIN(x)"]),
        ("a*log x", ["LN(x) or LOG10(x)"]),
        ("ln y = a*x", ["left side"]),
        ("1/y ~ a*x", ["left side"]),
        ("y² = a*x", ["left side"]),
        ("f(p) = Cp + k*p^2", ["C*p", "C_p"]),
        ("Ct*EXP(-k*t)", ["C*t", "C_t"]),
        ("x < k", ["IF(x < k"]),
        ("IF(x, a, b)", ["needs a comparison"]),
        ("IF(x = 0, a, b)", ["<="]),
        ("IF(x < 0, a)", ["3 values"]),
        ("max(1 - EXP(-k*x))", ["2 values", "put *"]),
        ("a*|x|", ["ABS"]),
        ("a.b*x", ["dot"]),
        ("IF(1<x<2<x<3,a," * 12 + "b" + ")" * 12, ["too involved"]),
        ("a sin x", ["SIN(x)"]),
        ("LN(y) = a*x", ["left side"]),
        ("a*x2", ["no such predictor"]),
        ("1e999*x", ["too large"]),
        ("__import__('os')", ["no meaning"]),
        ("(" * 500 + "x" + ")" * 500, ["nested"]),
        ("x" + "+x" * 500, ["chains"]),
        ("x" * 10**6, ["limit is 2,000"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_point_at_the_place(typed, mentions):
    with pytest.raises(LsqError) as refusal:
        parse(typed)
    assert all(mention in str(refusal.value) for mention in mentions), refusal.value


def test_random_text_is_read_or_refused_in_one_line():
    pieces = [*"xxxabe()()+-*/^=,.[]²√π _1 0\n\0é٣", "EXP(", "ab", "mx", "x1", "POWER(", "PI", "1e5", "time", "LOG"]
    pieces += [*"<>~:t", "IF(", "MAX(", "np.", "E(V)", "Kd"]
    generator = random.Random(1)
    read = 0
    for _ in range(20_000):
        text = "".join(generator.choices(pieces, k=generator.randint(0, 8)))
        try:
            printed = equation(parse(text, generator.choice([["x"], ["time"], ["a", "time (s)"]])))
            read += bool(printed)
        except LsqError as refusal:
            assert "\n" not in str(refusal)
    assert read > 700


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("y = v*t - g*t^2", ("Time (s)",)),
        ("h(t) = v*t", ("Time (s)",)),
        ("a*EXP(-wt/t)", ("wt",)),
        ("E(V) = a*V", ()),
        ("mpg ~ wt + hp", ("wt", "hp")),
        ("mpg ~ wt*hpp", ("wt", "hp")),
        ("mpg ~ .", ()),
        ("a*x + b", ()),
        ("a*[x] + b", ("x",)),
    ],
)
def test_variables_find_their_columns(typed, named):
    assert predictors_named(typed, ["Time (s)", "x", "wt", "hp"]) == named


def test_a_declared_variable_and_a_header_cannot_both_be_the_predictor():
    with pytest.raises(LsqError, match="this is a header and r is not"):
        parse("V(r) = A/r + B", ["A"])


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("E(V) = a*V", "E"),
        ("mpg ~ wt", "mpg"),
        ("[a=b (c)] = x", "a=b (c)"),
        ("Time (s) = x", "Time (s)"),
        ("Time (h) = x", "Time"),
        ("IF(x<=k, a, b)", ""),
    ],
)
def test_response_named(typed, name):
    assert response_named(typed, ["Time (s)"]) == name


VALUES = {"k": 2.0, "Water volume": 3.0, "Region: South": 5.0, "min": 7.0, "x": 11.0, "1st": 13.0, "Km": 17.0}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("LN(2)/K", 0.34657359),
        ("Water volume/[Region: South] + Region: South", 5.6),
        ("MIN(min, x) + [1st]", 20),
        ("2km + e^k", 41.3890561),
    ],
)
def test_a_formula_in_given_names(typed, value):
    assert evaluate(parse_in(typed, list(VALUES)), VALUES) == pytest.approx(value)


def test_a_formula_in_given_names_takes_no_others():
    with pytest.raises(LsqError, match="has kx, which is no parameter; use k or x"):
        parse_in("1/kx", ["k", "x"])
