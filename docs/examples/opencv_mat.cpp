// A cv::Mat, or any region of one, from C++. A region is filtered as with cv::BORDER_ISOLATED:
// the pixels around it are never read.
#include <edgepipe.h>
#include <opencv2/core.hpp>

#include <iostream>
#include <stdexcept>

class EdgeFilter {
  public:
    explicit EdgeFilter(const ep_params *params = nullptr)
    {
        ep_error error;
        if (ep_open(params, &context, &error) != EP_OK)
            throw std::runtime_error(error.message);
    }
    EdgeFilter(const EdgeFilter &) = delete;
    EdgeFilter &operator=(const EdgeFilter &) = delete;
    ~EdgeFilter()
    {
        ep_close(&context);
    }

    cv::Mat1b operator()(const cv::Mat1b &grey) const
    {
        cv::Mat1b edges(grey.size());
        ep_error error;
        if (ep_process(context, grey.cols, grey.rows, grey.data, grey.step, edges.data, edges.step,
                       &error) != EP_OK)
            throw std::runtime_error(error.message);
        return edges;
    }

  private:
    ep_context *context = nullptr;
};

int main()
try {
    cv::Mat1b picture = cv::Mat1b::zeros(480, 640);
    picture.colRange(320, 640) = 64;
    const EdgeFilter find_edges;
    std::cout << find_edges(picture(cv::Rect(316, 100, 8, 1))) << '\n';
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
