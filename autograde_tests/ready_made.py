"""The routines that would do an exercise for the student, in notebooks 1 to 5."""

READY_MADE = [
    *["lrlib.*", "sklearn.*", "statsmodels.*"],
    *["numpy.polyfit", "numpy.lstsq", "numpy.pinv", "numpy.cov", "numpy.corrcoef"],
    *["statistics.covariance", "statistics.correlation", "statistics.linear_regression"],
    *["scipy.linregress", "scipy.pearsonr", "scipy.lstsq", "scipy.pinv", "scipy.pinvh"],
    *["scipy.curve_fit", "scipy.leastsq", "scipy.least_squares", "scipy.lsq_linear"],
    *["scipy.lsqr", "scipy.lsmr", "scipy.correlation", "pandas.cov", "pandas.corr"],
]
