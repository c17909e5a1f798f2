"""Why a step has its verdict: values, repairs and the causes of faulty union bounds."""
