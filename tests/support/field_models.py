"""Models from real fields, with made-up data: the formula, its true parameters, x, and noise as a share of y's range."""

# ruff: noqa: E501

import re

import numpy as np
from scipy.optimize import least_squares

from lsqsheet import PRESETS

even, ratios = np.linspace, np.geomspace


def grid(*axes):
    return np.stack([axis.ravel() for axis in np.meshgrid(*axes)], axis=1)


def uneven(low, high, count):
    return np.sort(np.random.default_rng(count).uniform(low, high, count))


def peaks(shape, count):
    return "+".join(shape.replace("#", str(number)) for number in range(1, count + 1))


GAUSS = "a#*EXP(-((x-m#)/w#)^2)"
# fmt: off
FIELD_MODELS = {
    # Kinetics
    "arrhenius": ("A*EXP(-Ea/(8.314*x))", "A=3e11 Ea=8.2e4", even(290, 360, 15), 0.003),
    "modified arrhenius": ("A*x^n*EXP(-E/x)", "A=2e5 n=1.6 E=4200", even(300, 2500, 60), 0.001),
    "second order": ("A0/(1+k*A0*x)", "A0=2.5e-4 k=38", even(0, 900, 25), 0.01),
    "pseudo second order": ("k*q^2*x/(1+k*q*x)", "k=4e-4 q=180", even(1, 240, 14), 0.01),
    "bateman": ("D*ka/(ka-ke)*(EXP(-ke*x)-EXP(-ka*x))", "D=4e-6 ka=3e-4 ke=2e-5", ratios(300, 2e5, 16), 0.01),
    "lagged absorption": ("A*(EXP(-k1*(x-t0))-EXP(-k2*(x-t0)))", "A=90 k1=.11 k2=1.4 t0=.4", ratios(0.5, 36, 22), 0.005),
    "three compartments": (peaks("a#*EXP(-x/t#)", 3), "a1=900 t1=2 a2=150 t2=25 a3=12 t3=400", ratios(0.2, 1500, 60), 5e-4),
    "substrate inhibition": ("V*x/(K+x+x^2/Ki)", "V=3e-8 K=2e-5 Ki=9e-4", ratios(1e-6, 1e-2, 18), 0.01),
    "competitive inhibition": ("V*x1/(K*(1+x2/Ki)+x1)", "V=120 K=4e-4 Ki=3e-8", grid(ratios(5e-5, 5e-3, 7), [0, 2e-8, 1e-7]), 0.01),
    "tight binding": ("F*((P+x+K)-SQRT((P+x+K)^2-4*P*x))/(2*P)", "F=5200 P=4e-8 K=9e-9", even(0, 2e-7, 24), 0.005),
    "two sites": ("B1*x/(K1+x)+B2*x/(K2+x)+n*x", "B1=40 K1=2e-9 B2=110 K2=3e-7 n=4e6", ratios(1e-10, 1e-5, 40), 0.003),
    "avrami": ("1-EXP(-(k*x)^n)", "k=.0021 n=3.2", even(0, 1100, 40), 0.01),
    "stretched exponential": ("a*EXP(-(x/tau)^beta)+c", "a=.8 tau=3e-4 beta=.55 c=1", ratios(1e-7, 1, 200), 0.01),
    "hill": ("E0+Em*x^n/(K^n+x^n)", "E0=5 Em=90 n=2.4 K=3e-7", np.r_[0, ratios(1e-8, 1e-5, 17)], 0.02),
    "log dose": ("b+(t-b)/(1+10^((p-x)*h))", "b=200 t=9000 p=-7.3 h=1.3", even(-10, -4, 26), 0.02),
    "5pl": ("d+(a-d)/(1+(x/c)^b)^g", "d=3.1 a=.05 c=420 b=1.3 g=.6", ratios(2, 1e5, 32), 0.003),
    "biphasic dose": ("a/(1+(x/c1)^h1)+b/(1+(x/c2)^h2)", "a=40 c1=1e-9 h1=1.5 b=60 c2=2e-6 h2=1", ratios(1e-11, 1e-3, 50), 0.01),
    "sips": ("q*(K*x)^n/(1+(K*x)^n)", "q=310 K=.004 n=.7", ratios(1, 2e4, 20), 0.01),
    "bet": ("v*C*x/((1-x)*(1+(C-1)*x))", "v=48 C=110", even(0.02, 0.6, 18), 0.005),
    "antoine": ("10^(A-B/(C+x))", "A=8.07 B=1730 C=233", even(1, 100, 25), 0.001),
    "melting curve": ("(f+u*EXP(-H*(1/x-1/Tm)))/(1+EXP(-H*(1/x-1/Tm)))", "f=-18 u=-3 H=40000 Tm=331", even(290, 368, 79), 0.01),
    # Growth
    "gompertz": ("a*EXP(-b*EXP(-c*x))", "a=4.2e6 b=9 c=.031", even(0, 220, 45), 0.01),
    "zwietering": ("A*EXP(-EXP(mu*2.71828/A*(lag-x)+1))", "A=7.5 mu=.0006 lag=9000", even(0, 40000, 41), 0.01),
    "verhulst": ("K*P/(P+(K-P)*EXP(-r*x))", "K=8e8 P=2e5 r=.6", even(0, 26, 27), 0.01),
    "richards": ("A/(1+v*EXP(-k*(x-m)))^(1/v)", "A=310 v=.5 k=.09 m=1968", even(1900, 2030, 66), 0.005),
    "von bertalanffy": ("L*(1-EXP(-k*(x-t0)))^3", "L=9500 k=.21 t0=-.8", uneven(0.5, 18, 600), 0.04),
    "weibull growth": ("a-b*EXP(-c*x^d)", "a=70 b=62 c=1e-4 d=2.4", even(9, 79, 30), 0.005),
    "ricker": ("a*x*EXP(-b*x)", "a=4.5 b=3e-6", uneven(1e4, 1.4e6, 40), 0.05),
    "double logistic": ("c+a*(1/(1+EXP(-k1*(x-s)))-1/(1+EXP(-k2*(x-f))))", "c=.2 a=.6 k1=.11 s=120 k2=.07 f=280", even(1, 365, 365), 0.03),
    "makeham": ("A+B*c^x", "A=6e-4 B=3e-5 c=1.098", even(25, 95, 71), 0.003),
    "thermal performance": ("a*x*(x-lo)*SQRT(hi-x)", "a=2e-4 lo=11 hi=39", even(12, 38, 27), 0.02),
    # Spectra
    "lorentzian": ("c+a*g^2/((x-m)^2+g^2)", "c=3e-9 a=4e-8 g=2e5 m=9.1926e9", even(9.19e9, 9.196e9, 301), 0.02),
    "narrow line": ("c+d*x+a*EXP(-0.5*((x-m)/s)^2)", "c=100 d=-.01 a=400 m=3317 s=2.2", even(0, 8000, 8001), 0.02),
    "three peaks": (peaks(GAUSS, 3), "a1=5 m1=1605 w1=9 a2=9 m2=1630 w2=12 a3=4 m3=1655 w3=10", even(1560, 1700, 400), 0.005),
    "five peaks": ("c+" + peaks(GAUSS, 5), "c=1 a1=5 m1=2 w1=.1 a2=20 m2=3.1 w2=.12 a3=3 m3=3.45 w3=.1 a4=9 m4=6 w4=.2 a5=2 m5=8.4 w5=.25", even(0, 10, 3000), 0.005),
    "two lorentzians": ("c+" + peaks("a#/(1+((x-m#)/w#)^2)", 2), "c=1 a1=-.3 m1=5.89e-7 w1=4e-11 a2=-.2 m2=5.896e-7 w2=5e-11", even(5.88e-7, 5.905e-7, 1200), 0.02),
    "pseudo voigt": ("a*(f/(1+((x-m)/w)^2)+(1-f)*EXP(-0.693*((x-m)/w)^2))+c", "a=8e3 f=.4 m=28.44 w=.06 c=150", even(27.5, 29.5, 201), 0.01),
    "fano": ("a*(q+(x-E)/g)^2/(1+((x-E)/g)^2)+c", "a=2 q=-2.7 E=60.15 g=.02 c=1", even(59.8, 60.5, 250), 0.01),
    "log-normal peak": ("a/x*EXP(-(LN(x)-mu)^2/(2*s^2))", "a=3e-3 mu=-15 s=.45", ratios(2e-8, 5e-6, 64), 0.01),
    "planck": ("a/(x^5*(EXP(0.014388/(x*T))-1))", "a=3.7e-16 T=2900", even(4e-7, 5e-6, 120), 0.01),
    "sellmeier": ("SQRT(1+B*x^2/(x^2-C))", "B=1.26 C=9.2e-15", even(3.5e-7, 1e-6, 30), 0.002),
    "correlation": ("1/(N*(1+x/t)*SQRT(1+x/(25*t)))+c", "N=7 t=2e-4 c=1", ratios(1e-6, 1, 150), 0.01),
    # Oscillations
    "damped": ("A*EXP(-x/tau)*COS(2*PI()*f*x+p)+c", "A=3e-3 tau=.004 f=2350 p=-2 c=1e-3", even(0, 0.02, 5000), 0.03),
    "brief ring": ("A*EXP(-g*x)*SIN(w*x+p)", "A=5 g=4 w=190 p=1", even(0, 30, 30000), 0.005),
    "underdamped": ("A*EXP(-z*w*x)*SIN(w*SQRT(1-z^2)*x+p)", "A=12 z=.06 w=41 p=.4", even(0, 2, 400), 0.02),
    "beats": (peaks("a#*SIN(w#*x+p#)", 2), "a1=1 w1=2764 p1=1 a2=.7 w2=2830 p2=-2", even(0, 0.4, 2000), 0.05),
    "tides": ("c+" + peaks("a#*COS(2*PI()*x/T#+p#)", 3), "c=3 a1=1.4 T1=12.42 p1=1 a2=.4 T2=12 p2=2 a3=.2 T3=23.93 p3=-1", even(0, 720, 1441), 0.02),
    "variable star": ("m+a*SIN(2*PI()*(x-t0)/P)", "m=11 a=.3 t0=1.1 P=5.37", uneven(0, 400, 150), 0.05),
    "seasons": ("a+b*x+c*x^2+A*SIN(2*PI()*x/T+p)", "a=315 b=.07 c=9e-5 A=3 T=12 p=.3", even(0, 599, 600), 0.003),
    "chirp": ("a*SIN(p+w*x+k*x^2)", "a=2 p=.5 w=30 k=4", even(0, 3, 500), 0.03),
    "malus": ("c+a*COS((x-p)*PI()/180)^2", "c=4 a=830 p=37", even(0, 360, 37), 0.01),
    "single slit": ("a*(SIN(k*(x-m))/(k*(x-m)))^2+c", "a=3.2 k=1400 m=.01231 c=.05", even(0, 0.025, 240), 0.005),
    "resonance": ("F/SQRT((w0^2-x^2)^2+(g*x)^2)", "F=4e9 w0=61000 g=2500", even(3e4, 9e4, 90), 0.01),
    # Rheology and materials
    "herschel-bulkley": ("t0+K*x^n", "t0=14 K=2.2 n=.48", ratios(0.01, 1000, 30), 0.005),
    "carreau": ("ei+(e0-ei)*(1+(lam*x)^2)^((n-1)/2)", "ei=.0035 e0=.056 lam=3.3 n=.36", ratios(0.01, 1000, 40), 0.005),
    "carreau-yasuda": ("e0*(1+(lam*x)^a)^((n-1)/a)", "e0=42000 lam=.08 a=.7 n=.3", ratios(0.01, 1e4, 50), 0.003),
    "maxwell modes": (peaks("G#*(x*t#)^2/(1+(x*t#)^2)", 3), "G1=2e5 t1=.004 G2=6e4 t2=.15 G3=9e3 t3=8", ratios(0.01, 3000, 60), 0.001),
    "wlf": ("-C1*(x-373)/(C2+x-373)", "C1=17.4 C2=51.6", even(360, 470, 14), 0.005),
    "vogel": ("A*EXP(B/(x-T0))", "A=2.4e-5 B=570 T0=140", even(275, 370, 20), 0.002),
    "ramberg-osgood": ("x/E+0.002*(x/s)^n", "E=7e10 s=2.7e8 n=14", even(1e7, 3.2e8, 60), 0.003),
    "van genuchten": ("r+(s-r)/(1+(a*x)^n)^(1-1/n)", "r=.07 s=.43 a=.036 n=1.56", ratios(1, 15000, 24), 0.01),
    "critical exponent": ("M*(1-x/Tc)^b", "M=1.7e6 Tc=1043 b=.36", even(900, 1040, 40), 0.003),
    "diode": ("I*(EXP(x/(n*0.02585))-1)", "I=2e-12 n=1.4", even(0.3, 0.75, 46), 0.002),
    "morse": ("D*(1-EXP(-a*(x-r)))^2+E", "D=7.6e-19 a=1.9e10 r=7.4e-11 E=-5e-18", even(4e-11, 3e-10, 40), 0.003),
    "catenary": ("a*COSH((x-m)/a)+c", "a=85 m=140 c=-70", even(0, 250, 26), 0.003),
    "hysteresis": ("M*TANH((x-H)/w)+k*x", "M=3e-5 H=-4000 w=1500 k=-2e-10", even(-4e4, 4e4, 300), 0.01),
    "broken stick": ("a+b*x+c*ABS(x-k)", "a=3 b=.02 c=.015 k=640", even(100, 1000, 46), 0.02),
    # Finance
    "nelson-siegel": ("b0+b1*(1-EXP(-x/t))/(x/t)+b2*((1-EXP(-x/t))/(x/t)-EXP(-x/t))", "b0=.045 b1=-.02 b2=.03 t=700", ratios(30, 10950, 16), 0.005),
    "bass": ("m*(1-EXP(-(p+q)*x))/(1+q/p*EXP(-(p+q)*x))", "m=4e7 p=.003 q=.09", even(1, 96, 96), 0.005),
    "annuity": ("P*((1+r)^x-1)/r", "P=250 r=.0045", even(1, 360, 120), 0.005),
    "volatility smile": ("a+b*(r*(x-m)+SQRT((x-m)^2+s^2))", "a=.02 b=.15 r=-.5 m=.05 s=.12", even(-0.6, 0.5, 35), 0.003),
    "cobb-douglas": ("A*x1^a*x2^b", "A=19 a=.32 b=.64", grid(ratios(1e6, 1e9, 8), ratios(20, 9000, 8)), 0.005),
    "ces": ("A*(d*x1^r+(1-d)*x2^r)^(1/r)", "A=2.4 d=.35 r=-.7", grid(ratios(50, 900, 7), ratios(30, 1500, 7)), 0.005),
    "arps": ("q/(1+b*D*x)^(1/b)", "q=18000 b=.8 D=.006", even(0, 2500, 2501), 0.02),
    # Awkward for a search: poles, faint or tiny features, uneven sampling, corners
    "padé": ("(a+b*x+c*x^2)/(1+d*x+f*x^2+g*x^3)", "a=1 b=3e3 c=2e5 d=-300 f=9e4 g=1e6", even(0, .02, 80), .005),
    "star image": ("c+a*EXP(-((x1-m1)^2+(x2-m2)^2)/(2*s^2))", "c=100 a=900 m1=512.3 m2=207.7 s=2.1", grid(even(490, 530, 41), even(190, 230, 41)), .02),
    "sparse sampling": ("a*COS(b*x+c)", "a=1 b=7.1 c=1", uneven(0, 100, 80), .05),
    "two modes": (peaks("a#*EXP(-g#*x)*COS(w#*x+p#)", 2), "a1=3 g1=20 w1=900 p1=1 a2=.6 g2=4 w2=2400 p2=2", even(0, .5, 4000), .01),
    "wave packet": ("a*EXP(-((x-m)/s)^2)*COS(k*(x-m))+c", "a=1 m=3.3e-5 s=4e-6 k=1e7 c=2", even(0, 1e-4, 4000), .02),
    "needle in a long log": ("c+a*EXP(-((x-m)/w)^2)", "c=1 a=5 m=71234 w=6", even(0, 199999, 200000), .02),
    "mössbauer sextet": (peaks("a#*w#^2/((x-m#)^2+w#^2)", 6), "a1=3 m1=-5.3 w1=.15 a2=2 m2=-3 w2=.14 a3=1 m3=-.8 w3=.13 a4=1 m4=.8 w4=.13 a5=2 m5=3 w5=.14 a6=3 m6=5.3 w6=.15", even(-8, 8, 512), .02),
    "reciprocal quadratic": ("1/(a+b*x+c*x^2)", "a=5e3 b=-8 c=.004", even(0, 2500, 60), .01),
    "near nyquist": ("a*SIN(b*x+c)+d", "a=4 b=2.9 c=1 d=70", even(0, 99, 100), .05),
    "weir": ("a*(x-x0)^b", "a=2e-4 x0=.7 b=1.9", even(.8, 5, 40), .003),
    "van der waals": ("8.314*300/(x-b)-a/x^2", "b=4.3e-5 a=.36", ratios(6e-5, 2e-3, 12), .005),
    "product of waves": ("A*COS(2*PI()*f1*x)*COS(2*PI()*f2*x+p)", "A=2 f1=1.3 f2=21 p=1", even(0, 2, 400), .01),
    "rectified": ("a*ABS(SIN(w*x+p))+c", "a=5 w=314 p=1 c=.3", even(0, .1, 500), .02),
    "cooling by timestamp": ("a*EXP(-(x-1700000000)/t)+c", "a=60 t=900 c=21", even(1.7e9, 1.7e9+4000, 400), .01),
    "faint planet": (peaks("a#*SIN(w#*x+p#)", 2), "a1=50 w1=.31 p1=1 a2=1 w2=2.13 p2=-2", uneven(0, 900, 120), .003),
    "a dozen peaks": (peaks(GAUSS, 12), " ".join(f"a{k}={1 + k * 5 % 7} m{k}={12 * k + k * k % 5} w{k}={.7 + k * 3 % 4 / 2}" for k in range(1, 13)), even(0, 155, 360), .005),
    "two resonances": ("(a+b*x+c*x^2+d*x^3)/(1+f*x+g*x^2+h*x^3+k*x^4)", "a=1 b=-.5 c=.3 d=-.02 f=-1.222 g=.497 h=-.0764 k=.00388", even(0, 10, 70), .003),
    "elovich": ("LN(1+a*b*x)/b", "a=3e-5 b=4e6", ratios(.01, 5, 14), .005),
    "log-scaled rate": ("1/(1+EXP(LN(k)*x))", "k=1.0000004", even(-1e7, 1e7, 30), .005),
    "root of a line": ("SQRT(a+b*x)/1000000", "a=2e12 b=3e12", even(0, 9, 20), .005),
    "notch": ("a*EXP(-ABS(x-m)/w)+c", "a=-3 m=90210.3 w=2 c=7", even(90000, 90400, 300), .01),
    "wave on a log scale": ("a*SIN(w*LN(x)+p)", "a=2 w=9 p=1", ratios(1, 300, 90), .03),
}
# fmt: on

# For x from 1 to 20, in the order of each formula.
PRESET_TRUTHS = {
    "line": [2, 1],
    "origin": [2],
    "quadratic": [1, 2, 0.3],
    "cubic": [1, 2, 0.3, 0.01],
    "poly4": [1, 2, 0.3, 0.01, 0.001],
    "exponential": [-3, 0.1],
    "exponential-offset": [9, 0.8, 2],
    "power": [3, -0.6],
    "logarithmic": [3, 1],
    "4pl": [1, 9, 6, 2],
    "logistic": [7, 0.5, 9],
    "michaelis-menten": [8, 3],
    "gaussian": [5, 12, 3],
    "sine": [2, 7, 1, 4],
    "segmented": [19, 2, 8.3, 0.5],
    "decay": [9, 0.2, 2],
    "two-phase-decay": [4, 0.1, 9, 0.9, 2],
    "absorption": [9, 0.1, 0.7],
    "3pl": [1, 9, 6, -1],
    "5pl": [1, 9, 6, 3, 0.5],
    "4pl-log": [1, 9, 8, -0.2],
    "dose-response": [1, 9, 6, -2],
    "gompertz": [7, 0.2, 7],
    "peak": [5, 12, 2, 0.1, 3],
    "damped-sine": [5, 0.1, 6, 1, 4],
}

FUNCTIONS = {
    name.upper(): getattr(np, name) for name in ("exp", "sqrt", "sin", "cos", "tanh", "cosh", "sinh", "abs", "log10")
} | {"LN": np.log, "ATAN": np.arctan, "MIN": np.minimum, "MAX": np.maximum, "PI": lambda: np.pi}


def as_function(formula):
    """Python's own reading of the formula, so that nothing here depends on the code under test."""
    code = compile(formula.strip().replace("^", "**"), "formula", "eval")

    def function(x, parameters):
        columns = {"x": x} if x.ndim == 1 else {f"x{place}": column for place, column in enumerate(x.T, 1)}
        return eval(code, FUNCTIONS, columns | parameters)

    return function


@np.errstate(all="ignore")
def values_of(formula, parameters, x):
    return as_function(formula)(x, parameters)


def preset_truth(name):
    """Its formula, and its true parameters."""
    formula = PRESETS[name].formula.replace("break", "knot")  # Python keeps that word for itself.
    parameters = dict.fromkeys(word for word in re.findall(r"[A-Za-z]\w*\b(?!\()", formula) if word != "x")
    return formula, dict(zip(parameters, PRESET_TRUTHS[name], strict=True))


def preset_values(name, x):
    return values_of(*preset_truth(name), x)


def field_truth(name):
    return {key: float(value) for key, value in re.findall(r"(\w+)=(\S+)", FIELD_MODELS[name][1])}


def field_problem(name, seed):
    """The formula, x, a noisy y, and the RSS that scipy reaches when it starts from the truth."""
    (formula, _, x, noise), truth = FIELD_MODELS[name], field_truth(name)
    clean = values_of(formula, truth, x)
    y = clean + np.random.default_rng([seed, len(name)]).normal(0, noise * np.ptp(clean), len(clean))
    return formula, x, y, rss_from_the_truth(formula, truth, x, y)


def rss_from_the_truth(formula, truth, x, y):
    scale = np.ptp(y)

    def residuals(shares):
        values = values_of(formula, dict(zip(truth, shares * list(truth.values()), strict=True)), x)
        return np.nan_to_num((values - y) / scale, nan=1e6).clip(-1e6, 1e6)

    solved = least_squares(residuals, np.ones(len(truth)), x_scale="jac", xtol=1e-14, ftol=1e-14, gtol=1e-14)
    return 2 * solved.cost * scale**2
