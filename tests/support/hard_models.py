"""Families of problems whose RSS has many valleys. Each seed gives other true values, other x and other noise."""

import numpy as np

from tests.support.field_models import GAUSS, peaks, rss_from_the_truth, values_of


def wave_in_a_wave(u):
    span, cycles = u(5, 50), u(4, 25)
    w = 2 * np.pi * cycles / span
    truth = {"a": u(1, 5), "w": w, "b": u(0.5, 5), "v": w * u(0.04, 0.4)}
    return "a*SIN(w*x+b*SIN(v*x))", truth, np.linspace(0, span, int(u(150, 500))), u(0.005, 0.04)


def double_slit(u):
    k = u(300, 900)
    truth = {"a": u(1, 9), "k": k, "m": u(-0.002, 0.002), "d": k * u(2.5, 8), "c": u(0, 0.3)}
    return "a*(SIN(k*(x-m))/(k*(x-m)))^2*COS(d*(x-m))^2+c", truth, np.linspace(-0.01, 0.01, 300), 0.01


def svensson(u):
    hump = "((1-EXP(-x/#))/(x/#)-EXP(-x/#))"
    formula = f"b0+b1*(1-EXP(-x/t))/(x/t)+b2*{hump.replace('#', 't')}+b3*{hump.replace('#', 's')}"
    truth = {"b0": u(3, 5), "b1": u(-3, -1), "t": u(0.5, 2.5), "b2": u(-5, 5), "b3": u(2, 7), "s": u(6, 14)}
    return formula, truth, np.geomspace(0.1, 30, 30), 0.002


def log_periodic(u):
    truth = {"A": u(6, 9), "B": -u(0.02, 0.1), "tc": u(505, 560), "m": u(0.3, 0.7), "C": u(0.05, 0.2)}
    formula = "A+B*(tc-x)^m*(1+C*COS(w*LN(tc-x)+p))"
    return formula, truth | {"w": u(5, 12), "p": u(-3, 3)}, np.linspace(0, 500, 250), 0.01


def lactin(u):
    rho = u(0.1, 0.2)
    truth = {"rho": rho, "T": u(36, 42), "d": u(0.995, 0.9995) / rho}
    return "EXP(rho*x)-EXP(rho*T-(T-x)/d)", truth, np.linspace(10, 35, 16), 0.02


def lactin_with_a_level(u):
    truth = {"rho": u(0.003, 0.01), "T": u(40, 48), "d": u(1.5, 4), "c": -u(1.02, 1.1)}
    return "EXP(rho*x)-EXP(rho*T-(T-x)/d)+c", truth, np.linspace(12, 38, 18), 0.02


def _peaks(u, count, rows):
    truth = {}
    for k in range(1, count + 1):
        truth |= {f"a{k}": u(0.3, 1), f"m{k}": 8 * k + u(-2, 2), f"w{k}": u(0.7, 2.5)}
    return peaks(GAUSS, count), truth, np.linspace(0, 8 * count + 8, rows), 0.01


def a_dozen_peaks(u):
    return _peaks(u, 12, 2000)


def peaks_on_a_decay(u):
    truth = {"a": u(1, 1.5), "k": u(0.5, 0.9)}
    for k, place in enumerate((2.4, 4.5, 5.7), 1):
        truth |= {f"a{k}": u(0.4, 0.7), f"w{k}": u(0.7, 2) * (1, 1, 3)[k - 1], f"m{k}": place + u(-0.2, 0.2)}
    return "a*EXP(-k*x)+" + peaks("a#*EXP(-w#*(x-m#)^2)", 3), truth, np.linspace(0, 6.4, 65), 0.02


def ringing_at_few_points(u):
    truth = {"a": u(1, 5), "k": u(0.1, 0.3), "w": u(1.2, 2.5), "p": u(-3, 3), "c": u(-2, 2)}
    return "a*EXP(-k*x)*SIN(w*x+p)+c", truth, np.sort(u(0, 10, 9)), 0.03


def peak_at_few_points(u):
    truth = {"a": u(1, 5), "m": u(3, 7), "w": u(0.7, 2), "b": u(-0.2, 0.2), "c": u(0, 3)}
    return "a*EXP(-((x-m)/w)^2)+b*x+c", truth, np.linspace(0, 10, 9), 0.08


def asymmetric_sigmoid(u):
    truth = {"b": u(0, 0.2), "t": 1, "e": u(0.5, 2), "h": u(0.8, 2), "g": u(0.4, 0.7)}
    return "b+(t-b)/(1+(x/e)^h)^g", truth, np.geomspace(0.01, 100, 25), 0.01


def noisy_sigmoid(u):
    return *asymmetric_sigmoid(u)[:2], np.linspace(0.1, 4, 25), 0.05


def rising_either_way(u):
    truth = {"a": u(2, 9), "k": u(0.3, 1) * np.sign(u(-1, 1)), "m": u(5, 12), "c": u(0, 3)}
    return "a*EXP(-EXP(-k*(x-m)))+c", truth, np.linspace(0.5, 18, 25), 0.02


def unlike_decays(u):
    truth = {"a": u(0.5, 2), "k": u(0.5, 3), "b": 1, "t": u(1, 9)}
    return "a*EXP(-k*x)+b/(1+x/t)", truth, np.linspace(0, 10, 25), 0.003


def two_tones_multiplied(u):
    truth = {"a": u(1, 3), "v": u(3, 9), "w": u(15, 60)}
    return "a*COS(v*x)*COS(w*x)", truth, np.linspace(0, 12, 400), 0.02


FAMILIES = {
    family.__name__: family
    for family in (
        wave_in_a_wave,
        double_slit,
        svensson,
        log_periodic,
        lactin,
        lactin_with_a_level,
        a_dozen_peaks,
        peaks_on_a_decay,
        ringing_at_few_points,
        peak_at_few_points,
        asymmetric_sigmoid,
        noisy_sigmoid,
        rising_either_way,
        unlike_decays,
        two_tones_multiplied,
    )
}


def hard_problem(name, seed):
    """The formula, x, a noisy y, and the RSS that scipy reaches when it starts from the truth."""
    generator = np.random.default_rng([seed, len(name)])
    formula, truth, x, noise = FAMILIES[name](generator.uniform)
    clean = values_of(formula, truth, x)
    y = clean + generator.normal(0, noise * np.ptp(clean), len(x))
    return formula, x, y, rss_from_the_truth(formula, truth, x, y)
